"""The words that people use for one symptom, or for one thing.

Patterns ignore case, and keep to what Python and JavaScript read alike.
"""

from __future__ import annotations

_NOT = r"(?:never|not|no longer|\w+n't|doesnt|wont|cannot|fails? to)"
_RESULT = r"(?:results?|values?|outputs?|answers?|numbers?|numerics|data)"

# Each pattern, and the symptoms that it can mean. A text is read for them in this order, and each takes its words out.
SYMPTOMS: list[tuple[str, tuple[str, ...]]] = [
    (rf"(?:{_NOT}|no|without)(?: an?| any)? (?:crash|segfault|hang|abort|error|leak)\w*", ()),
    (
        r"tak\w+ (?:forever|ages)|100 ?% (?:of \w+ )?cpu|cpu (?:at |is |usage )*100|tim(?:es?|ed|ing) ?out",
        ("hang", "slow"),
    ),
    (
        rf"hang(?:s|ing|ed)?|hung|stuck|freez\w+|frozen?|stall\w*|(?:dead|live)[ -]?lock\w*|spin(?:s|ning)?|for ?ever"
        rf"|(?:infinite|endless)(?:ly)?(?: loop\w*)?|indefinitely|unresponsive|wedge[sd]|locks up|non-?terminat\w+"
        rf"|no progress|still running|(?:have|had|need) to kill|sits there"
        rf"|{_NOT} (?:ever )?(?:finish|return|terminat|complet|converg|respond|stop|ends?\b|comes? back)\w*",
        ("hang",),
    ),
    # The word for the exit stays in the text, as it says when.
    (rf"{_NOT}(?= (?:exit|quit|shut))", ("hang",)),
    (
        r"seg[ -]?fault\w*|(?:fatal python error: )?segmentation (?:fault|violation)|(?:sig)?segv|signal 11|sigbus"
        r"|access violation|exc_bad_access|null pointer|(?:code|status):? (?:139|-11|245)",
        ("segfault",),
    ),
    (
        r"abort\w*|sig(?:abrt|trap|ill)|trap(?:s|ped)?|fatal(?: python)?(?: error)?|llvm error|terminate called"
        r"|illegal instruction|assert(?:ion)?s?(?! ?error)|(?:code|status):? (?:134|-6|-5|251)",
        ("fatal",),
    ),
    (r"crash\w*|core[ -]?dump\w*|dump\w* core|stack dump|die[sd]|kills|blows up", ("segfault", "fatal")),
    (
        rf"wrong(?:ly)?|incorrect\w*|inaccurate|mismatch\w*|mis-?compil\w+|garbage(?![ -]collect)"
        r"|bogus|corrupt\w*|nans?"
        rf"|(?:bad|different|unexpected|invalid|strange|weird) {_RESULT}|{_RESULT} (?:differ|(?:is|are) off|chang)\w*"
        rf"|{_NOT} (?:match|equal|correct|close|agree)\w*|differs? from|instead of|unchanged|(?=swap)"
        rf"|expected string not found",
        ("wrong",),
    ),
    (
        r"slow\w*|sluggish|crawl\w*|perf(?:ormance)?|latency|throughput|(?=quadratic)"
        r"|tak\w+ (?:\w+ ){0,2}(?:long(?:er)?|minutes|hours)",
        ("slow",),
    ),
    (
        r"(?:memory )?leak\w*|oom\w*|out of (?:memory|ram)|rss"
        r"|(?:memory|ram) (?:\w+ ){0,3}(?:grow|climb|ris|increas)\w+"
        rf"|(?:memory|ram) (?:usage|use|consumption)|(?:eats?|growing|high) (?:\w+ ){{0,2}}(?:memory|ram)"
        rf"|{_NOT} (?:\w+ )?(?:freed|released|deallocated)",
        ("large",),
    ),
    (r"errors?|fail\w*|exception|reject\w*|unsupported|(?:not|\w+n't|cannot)(?= (?:be )?(?:compil|lower))", ("error",)),
]
# People say this of any symptom. It agrees with a bug that is an error, and disagrees with none.
VAGUE = "error"

# Phrases that stand for one word.
PHRASES = {
    "shift": r">>(?= ?\w)|\b_*rshift_*\b",
    "scalar": r"\b(?:0|zero)[ -]?(?:d|dim\w*|rank)\b|\brank[ -]?(?:0|zero)\b",
    "splat": r"\b(?:1|one|single)[ -]element\b",
    "matmul": r"\bmatrix[ -](?:product|multipl\w+)",
    "exit": r"\bshut(?:s|ting)? down\b|\b(?:script|program|process|interpreter) (?:ends|finishes|is done)\b",
    "passmanager": r"\bpass manager\b",
    "useafterfree": r"\buse[ -]after[ -]free\b",
    "negative": r"(?<![\w)\]-])-1\b",
    "avx512": r"\bavx-512\w*",
}
# Each line is words that count as its first.
SYNONYMS = """
    exit quit shutdown teardown finalize finalization atexit
    canonicalize canonicalizer canonicalization canonicalise canonicaliser canonicalisation
    reverse flip
    concat cat concatenate concatenation hstack vstack
    matmul mm gemm sgemm bmm
    conv2d conv convolution
    subtract sub subtraction minus
    add addition adder
    operation op ops
    attribute attr
    dimension dim
    constant const literal weight
    stride step
    erase delete remove
    stale dangling invalidated
    cycle cyclic circular
    omitted optional
    lower legalize
    bytecode mlirbc
    rocm amd amdgpu hip radeon
    bf16 bfloat16
    f32 fp32 float32
    f64 fp64 float64 double
    int8 i8 si8
    uint8 ui8 u8 unsigned
    i4 int4
    integer int
"""
FILLER = """
    a about after again all already also always am an and another any anyone anything are as at back be because been
    before behind being both but by can comes could did do does doing done during each even ever every few first for
    from get gets getting give gives go goes got had happens has have having he help here how however i if in inside
    into is it its just keep keeps know last later like look looks made make makes many may me more most much must my
    need never next no none not nothing now of off on once one only or other our out over own please really same see
    seems several should since so some something sometimes still such than thanks that the their them then there these
    they this those through to today too try trying two under until up us use used uses using very want was way we well
    were what when whenever where whether which while whose why will with without would yet you your
    answer answers bug call called calling calls case code example file issue line model node output outputs
    problem process program python result results return returns run running runs script test tests time
    value values version work worked works
"""
# People also write these dialects' operations with an underscore, as aten_view.
DIALECTS = ("arith", "aten", "cf", "comb", "linalg", "onnx", "scf", "stablehlo", "tensor", "tosa")

# These are inside every vendor's build, or beside it. They name the package in question only with a version.
EVERYWHERE = ("mlir", "llvm", "jax", "python")
OTHER_NAMES = {"llvm": "mlir", "jax": "jaxlib", "firtool": "circt"}
# Software that has bugs like these, and whose bugs these are not, unless the results are about it.
OTHER_PACKAGES = """
    clang cupy django flask gcc halide keras matplotlib numba onnxruntime openvino opencv pandas polars pyarrow rustc
    scikit-learn scipy sklearn tensorflow tensorrt tflite triton tvm vllm xgboost
"""
