"use strict";
// The address's fragment is the whole state: the view, filters, search text and the open cell.
// Text from the results only ever reaches the page as text nodes.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const readState = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function make(tag, content = [], properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...[content].flat().filter(Boolean));
  return element;
}

function link(text, state) {
  return make("a", text, { href: `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}` });
}

const bugLink = (title) => link(title, { bug: title });
const muted = (content) => make("span", content, { className: "muted" });
const chip = (text, style) => make("span", text, { className: `chip ${style}` });

function addCopyButton(source) {
  const button = make("button", "Copy", { type: "button" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(source);
    const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  source.after(button);
}
