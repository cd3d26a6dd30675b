"""A compiler that runs in the script's own process, through the API of `Session` and `Invocation`."""

from __future__ import annotations

from typing import Any

from .notes import MOST_BYTES, Notes


def watch_sessions(notes: Notes, api: Any) -> None:
    _watch_flags(notes, api)
    if notes.are_wanted:
        _watch_sources(notes, api)
        _watch_invocations(notes, api)


def _watch_flags(notes: Notes, api: Any) -> None:
    start, set_flags, execute = api.Session.__init__, api.Session.set_flags, api.Invocation.execute

    def started(self: Any, *arguments: Any, **options: Any) -> None:
        start(self, *arguments, **options)
        self.noted_flags = []
        try:
            set_flags(self, *notes.orders["add"])
        except ValueError:
            notes.say_it_failed()
            raise

    def watched(self: Any, *flags: str) -> None:
        set_flags(self, *notes.without_dropped(flags))
        self.noted_flags += flags

    def executed(self: Any, *arguments: Any, **options: Any) -> Any:
        succeeded = execute(self, *arguments, **options)
        if not succeeded:
            notes.say_it_failed()
        return succeeded

    api.Session.__init__, api.Session.set_flags, api.Invocation.execute = started, watched, executed


def _watch_sources(notes: Notes, api: Any) -> None:
    open_file, wrap_buffer, parse_source = api.Source.open_file, api.Source.wrap_buffer, api.Invocation.parse_source

    def opened(session: Any, file_path: str) -> Any:
        source = open_file(session, file_path)
        with open(file_path, "rb") as file:
            source.noted_ir = file.read(MOST_BYTES + 1)
        return source

    def wrapped(session: Any, buffer: Any, **options: Any) -> Any:
        source = wrap_buffer(session, buffer, **options)
        source.noted_ir = bytes(buffer)
        return source

    def parsed(self: Any, source: Any) -> Any:
        self.noted_ir = getattr(source, "noted_ir", None)
        return parse_source(self, source)

    api.Source.open_file, api.Source.wrap_buffer = staticmethod(opened), staticmethod(wrapped)
    api.Invocation.parse_source = parsed


def _watch_invocations(notes: Notes, api: Any) -> None:
    execute, run_passes = api.Invocation.execute, api.Invocation.execute_text_pass_pipeline

    def begin(invocation: Any, kind: str, flags: list[str]) -> str:
        ir = vars(invocation).pop("noted_ir", None)
        if ir is None:  # it was handed a module, or passes have changed what it parsed
            output = api.Output.open_membuffer()
            invocation.output_ir_bytecode(output)
            ir = bytes(output.map_memory())
        return notes.begin(kind, flags=flags, ir=notes.keep(ir))

    def executed(self: Any, *arguments: Any, **options: Any) -> Any:
        is_whole_pipeline = not any([*arguments, *options.values()])
        if not (notes.are_wanted and is_whole_pipeline):
            vars(self).pop("noted_ir", None)
            return execute(self, *arguments, **options)
        call = begin(self, "compile", self._session.noted_flags)
        succeeded = execute(self, *arguments, **options)
        notes.end(call, failed=not succeeded)
        return succeeded

    def ran_passes(self: Any, text_pipeline_spec: str) -> Any:
        if not notes.are_wanted:
            return run_passes(self, text_pipeline_spec)
        pipeline = text_pipeline_spec.strip()
        if not pipeline.startswith("builtin.module("):  # an opt tool wants it said
            pipeline = f"builtin.module({pipeline})"
        call = begin(self, "passes", [f"--pass-pipeline={pipeline}"])
        succeeded = run_passes(self, text_pipeline_spec)
        notes.end(call, failed=not succeeded)
        return succeeded

    api.Invocation.execute, api.Invocation.execute_text_pass_pipeline = executed, ran_passes
