// Inside the embedded dialog: results as you type.
import { moveFocus, onTyping, root } from "./results.js";

const input = document.querySelector("input[name=q]");
const close = () => parent.postMessage("silkline:close", "*");

onTyping(input, async (signal) => {
  const response = await fetch(`${root}/embed?${new URLSearchParams(new FormData(input.form))}`, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
});
document.querySelector(".close").addEventListener("click", close);

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") close();
  if (!step || event.isComposing) return;
  event.preventDefault();
  if (!moveFocus(step) && step < 0) input.focus();
});

// The embedding page hands over what was typed in its box before this frame was ready.
addEventListener("message", (event) => {
  if (event.source !== parent || typeof event.data?.silkline !== "string") return;
  input.value = event.data.silkline;
  input.focus();
  input.dispatchEvent(new Event("input"));
});
parent.postMessage("silkline:ready", "*");
