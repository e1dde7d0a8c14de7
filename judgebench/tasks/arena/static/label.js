// The Label tab: what a person enters, and what became of it.

import { coveredHeight, frame, scrollToAnswer, showItem } from "./item.js";
import { byId, element, json, recall, remember, say, words } from "./shared.js";

const KEYS = { a: "a", b: "b", tie: "t", pass: "p", fail: "f" };
// Nobody has read an item in this time, so a key or a click then was meant for the one before.
const UNSEEN_MS = 600;
let rater, state, values, current;
// The digits of a number that may go on, as 1 may become 10.
let typed = "";
let accepting = false;
// A save that the server has not confirmed. It may have been stored, or may yet be.
let unconfirmed = null;
let latestRequest;

const fields = () => state.item?.fields ?? [];
const complete = () => fields().length > 0 && fields().every((_, index) => values[index]);
const named = (choices) => choices.map((choice) => words[`choice_${choice}`] ?? choice).join(" / ");

function report(key, values = {}, isError = false) {
  byId("saved").textContent = key ? say(key, values) : "";
  byId("saved").className = isError ? "error" : "";
}

function accept(on) {
  accepting = on;
  byId("controls").setAttribute("aria-busy", !on);
}

async function send(path, body = {}) {
  accept(false);
  report(path === "next" ? "" : "saving");
  const thisRequest = (latestRequest = {});
  const next = await json(path, { rater, ...body });
  if (thisRequest !== latestRequest) return;
  if (!next) {
    report("not_confirmed", {}, true);
    return accept(true);
  }
  unconfirmed = null;
  remember("rater", rater);
  if (path === "undo") report("undone");
  else if (path === "next") report("");
  else if (String(next.saved) !== String(body.values ?? null)) report("not_kept", { values: named(next.saved) }, true);
  else report(next.saved ? "saved" : "skipped", { values: named(next.saved ?? []) });
  [state, values, current, typed] = [next, next.undone ?? [], 0, ""];
  if (path === "next") restoreMarks();
  show();
  setTimeout(accept, UNSEEN_MS, true);
}

function restoreMarks() {
  const kept = recall("marks");
  if (kept?.rater !== rater || kept.position !== state.item?.position) return;
  ({ values, current, typed } = kept);
}

function save(path, more = {}) {
  const { position } = state.item;
  // A second try is the same save, so that one undo takes back both.
  unconfirmed ??= { position, save: `${Date.now()}-${Math.random()}` };
  showEntries();
  send(path, { ...unconfirmed, ...more });
}

const submit = () => complete() && save("label", { values });
const skip = () => state.item && save("skip");

// A save in doubt goes first, and then the marks on this item, one at a time.
function undo() {
  if (unconfirmed) return send("undo", unconfirmed);
  const last = values.findLastIndex(Boolean);
  if (last >= 0) {
    values[last] = undefined;
    moveTo(last);
  } else if (state.last !== null) send("undo", { position: state.last });
}

function moveTo(index) {
  fold(false);
  [current, typed] = [Math.max(0, Math.min(index, fields().length - 1)), ""];
  showEntries();
  // scrollIntoView would move the conversation too.
  byId("fields").scrollTop = byId("fields").children[current]?.offsetTop ?? 0;
}

function choose(index, choice) {
  values[index] = choice;
  moveTo(index + 1);
  if (fields().length === 1) submit();
}

function typeDigit(digit, choices) {
  const number = [typed + digit, digit].find((n) => choices.includes(n));
  if (!number) return;
  if (!choices.some((choice) => choice !== number && choice.startsWith(number))) return choose(current, number);
  values[current] = typed = number;
  showEntries();
}

function onClick(button, act) {
  button.addEventListener("click", (event) => {
    // After a click with the mouse, Enter must save and not press this again.
    if (event.detail) button.blur();
    if ((accepting || (act === undo && unconfirmed)) && event.detail < 2) act();
  });
}

function fieldRow({ name, description, choices, pass_at }, index) {
  const buttons = choices.map((choice) => {
    const button = element("button", "", named([choice]), KEYS[choice] && element("kbd", "", KEYS[choice].toUpperCase()));
    button.value = choice;
    onClick(button, () => choose(index, choice));
    return button;
  });
  const scale = say(pass_at === null ? "ends" : "ends_and_pass_mark", { low: choices[0], high: choices.at(-1), pass_at });
  const ends = name && !(choices[0] in KEYS) && element("small", "ends", scale);
  const heading = name && element("p", "", element("b", "", name.replace(/^checklist(?= \d+$)/, words.checklist)), " ", description, " ", ends);
  return element("div", "field", heading, element("div", "actions", ...buttons));
}

function fold(folded) {
  byId("work").classList.toggle("folded", folded);
  byId("fold").textContent = folded ? words.unfold : words.fold;
  byId("fold").setAttribute("aria-expanded", !folded);
}

function showEntries() {
  frame(fields()[current]);
  [...byId("fields").children].forEach((row, index) => {
    row.classList.toggle("current", index === current);
    for (const button of row.querySelectorAll("button")) button.setAttribute("aria-pressed", button.value === values[index]);
  });
  byId("submit").hidden = fields().length < 2 && !complete();
  byId("submit").disabled = !complete();
  byId("skip").disabled = !state.item;
  byId("undo").disabled = state.last === null && !values.some(Boolean) && !unconfirmed;
  remember("marks", { rater, position: state.item?.position, values, current, typed });
  byId("hint").textContent = typed ? say("go_on_typing", { typed }) : fields().length > 1 ? words.arrows : "";
}

function show() {
  const choices = fields()[0]?.choices ?? [];
  byId("who").hidden = true;
  byId("work").hidden = false;
  byId("progress").textContent = say("progress", { ...state, rater });
  Object.assign(byId("bar"), { max: state.total, value: state.labelled });
  byId("task").textContent = state.item ? say(`ask_${state.item.mode}`, { low: choices[0], high: choices.at(-1) }) : words.all_done;
  byId("fields").replaceChildren(...fields().map(fieldRow));
  byId("fields").scrollTop = 0;
  byId("work").classList.toggle("several", fields().length > 1);
  showItem(state.item);
  showEntries();
  document.activeElement.blur();
  scrollToAnswer();
}

// An input method reports "Process", a full-width form or a kana, so then the key's place decides.
function keyOf({ key, code }) {
  const plain = key.normalize("NFKC").toLowerCase();
  const converted = ["process", "unidentified"].includes(plain) || /[^ -~]/.test(plain);
  return converted ? code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase() : plain;
}

function onKey(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
  if (!state || modified || byId("label-tab").hidden || event.target.matches("input:not([type=checkbox])")) return;
  const key = keyOf(event);
  if (!accepting && !(key === "u" && unconfirmed)) return;
  const choices = fields()[current]?.choices ?? [];
  const choice = choices.find((name) => KEYS[name] === key);
  const step = fields().length > 1 && { arrowup: -1, arrowdown: 1 }[key];
  if (choice) choose(current, choice);
  else if (/^\d$/.test(key)) typeDigit(key, choices);
  else if (step) moveTo(current + step);
  else if (key === "s") skip();
  else if (key === "u" || (key === "backspace" && values.some(Boolean))) undo();
  else if (key !== "enter" || event.target.matches("button, a:not([aria-current=true])")) return;
  else if (complete()) submit();
  else if (typed) moveTo(current + 1);
  event.preventDefault();
}

// Whenever the tab comes into view.
export function resumeLabelling() {
  if (state) {
    // Otherwise Enter would follow the link that led away.
    document.activeElement.blur();
    return scrollToAnswer();
  }
  rater = recall("rater");
  if (rater) send("next");
}

export function startLabelling() {
  byId("rater").value = localStorage.getItem("rater") ?? "";
  byId("who").addEventListener("submit", (event) => {
    event.preventDefault();
    rater = byId("rater").value.trim();
    localStorage.setItem("rater", rater);
    send("next");
  });
  for (const [id, act] of Object.entries({ submit, skip, undo })) onClick(byId(id), act);
  byId("change-rater").addEventListener("click", () => {
    remember("rater", (state = null));
    [byId("who").hidden, byId("work").hidden] = [false, true];
  });
  byId("fold").addEventListener("click", (event) => {
    if (event.detail) byId("fold").blur();
    fold(!byId("work").matches(".folded"));
  });
  // PageDown and the space bar then move by what can be seen, and skip nothing that is behind the panel.
  new ResizeObserver(() => {
    document.documentElement.style.scrollPaddingBottom = `${coveredHeight()}px`;
  }).observe(byId("controls"));
  addEventListener("keydown", onKey);
}
