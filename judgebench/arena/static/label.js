// The Label tab.

import { byId, element, json, say, turn, words } from "./shared.js";

const KEYS = { a: "a", b: "b", tie: "t", pass: "y", fail: "n" };
let rater, state, values, current;
let waiting = false;

function keyOf(choice, choices) {
  if (choice === "10" && !choices.includes("0")) return "0";
  return KEYS[choice] ?? (choice.length === 1 ? choice : null);
}

async function send(path, body) {
  if (waiting) return;
  waiting = true;
  const next = await json(path, { rater, ...body });
  waiting = false;
  if (!next) return;
  [state, values, current] = [next, [], 0];
  showItem();
}

const complete = () => state.item?.fields.every((_, index) => values[index]);
const submit = () => complete() && send("label", { position: state.item.position, values });
const skip = () => state.item && send("skip", { position: state.item.position });
const undo = () => state.last !== null && send("undo", { position: state.last });

function choose(index, choice) {
  if (waiting) return;
  values[index] = choice;
  current = Math.min(index + 1, state.item.fields.length - 1);
  showFields();
  if (state.item.fields.length === 1) submit();
}

// The second click of a double click would land on the next item, unread.
function onSingleClick(button, act) {
  button.addEventListener("click", (event) => event.detail > 1 || act());
}

function fieldRow(field, index) {
  const buttons = field.choices.map((choice) => {
    const key = keyOf(choice, field.choices);
    const button = element("button", "", words[`choice_${choice}`] ?? choice);
    if (key && (key !== choice || choice in KEYS)) button.append(" ", element("kbd", "", key.toUpperCase()));
    button.setAttribute("aria-pressed", values[index] === choice);
    onSingleClick(button, () => choose(index, choice));
    return button;
  });
  const row = element("div", index === current ? "field current" : "field", element("div", "actions", ...buttons));
  if (field.name) row.prepend(element("p", "", element("b", "", field.name), " ", field.description ?? ""));
  return row;
}

function showFields() {
  const { item } = state;
  const choices = item?.fields[0].choices ?? [];
  const ends = { low: choices[0], high: choices.at(-1) };
  const title = element("h3", "", item ? say(`ask_${item.mode}`, ends) : words.all_done);
  byId("fields").replaceChildren(title, ...(item?.fields ?? []).map(fieldRow));
  byId("submit").hidden = !(item?.fields.length > 1);
  byId("submit").disabled = !complete();
  byId("skip").disabled = !item;
  byId("undo").disabled = state.last === null;
}

function itemParts(item) {
  const box = ([title, text]) => element("div", "box", element("h3", "", title), element("div", "text", text));
  const titles = item.turns[0].answers.length === 2 ? [words.side_a, words.side_b] : [words.answer];
  const turns = item.turns.map(({ question, answers }) => turn(question, titles, answers));
  turns.slice(0, -1).forEach((earlier) => earlier.classList.add("earlier"));
  const reference = item.reference ? [box([words.reference, item.reference])] : [];
  return [...Object.entries(item.context).map(box), ...turns, ...reference];
}

function showItem() {
  byId("who").hidden = true;
  byId("work").hidden = false;
  byId("progress").textContent = say("progress", { ...state, rater });
  Object.assign(byId("bar"), { max: state.total, value: state.labelled });
  byId("item").replaceChildren(...(state.item ? itemParts(state.item) : []));
  showFields();
  document.activeElement.blur();
  scrollTo(0, 0);
}

function onKey(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
  if (!state || modified || byId("label-tab").hidden || event.target.matches("input")) return;
  const key = event.key.toLowerCase();
  const choices = state.item?.fields[current].choices ?? [];
  const choice = choices.find((each) => keyOf(each, choices) === key);
  if (choice) choose(current, choice);
  else if (key === "s") skip();
  else if (key === "u") undo();
  else if (key === "enter" && !event.target.matches("button, a")) submit();
}

export function startLabelling() {
  byId("rater").value = localStorage.getItem("rater") ?? "";
  byId("who").addEventListener("submit", (event) => {
    event.preventDefault();
    rater = byId("rater").value.trim();
    localStorage.setItem("rater", rater);
    send("next");
  });
  for (const [id, act] of Object.entries({ submit, skip, undo })) onSingleClick(byId(id), act);
  addEventListener("keydown", onKey);
}
