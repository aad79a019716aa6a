// Inside the embedded dialog: results for what is typed in the embedding page's field.
import { moveFocus, onTyping, root } from "./results.js";

const input = document.querySelector("input[name=q]");
const tell = (what) => parent.postMessage(`silkline:${what}`, "*");

onTyping(input, async (signal) => {
  const response = await fetch(`${root}/embed?${new URLSearchParams(new FormData(input.form))}`, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
});

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") tell("close");
  if (!step) return;
  event.preventDefault();
  if (!moveFocus(step) && step < 0) tell("leave");
});

addEventListener("message", (event) => {
  if (event.source !== parent) return;
  const { q, enter } = event.data?.silkline ?? {};
  if (enter) document.querySelector(".result h2 a")?.focus();
  if (typeof q !== "string" || q === input.value) return;
  input.value = q;
  input.dispatchEvent(new Event("input"));
});
tell("ready");
