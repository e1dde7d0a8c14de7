// Draws an item to label: all that the judge saw, with the answer to grade marked.

import { answerBody, byId, element, say, words } from "./shared.js";

const box = (title, text) => text && element("div", "box given", element("h3", "", title), element("div", "raw-text", text));

function drawTurn(turn, number, last) {
  const pair = turn.texts.length === 2;
  const answers = turn.texts.map((text, side) => {
    const name = pair ? words[`side_${"ab"[side]}`] : "";
    const title = say(last ? (pair ? "to_compare" : "to_grade") : "earlier_answer", { name, turn: number }).trim();
    const body = answerBody({ text, html: turn.answers[side] });
    return element("div", last ? "box judged" : "box", element("h3", "", title), ...body);
  });
  return element(
    "div", last ? "turn last" : "turn earlier", element("div", "asked", turn.question),
    element("div", "texts", ...answers), box(words.reference, turn.reference),
  );
}

function jumpTo(label, target) {
  const button = element("button", "jump", label);
  button.addEventListener("click", () => target.scrollIntoView());
  return button;
}

export function showItem(item) {
  byId("also").replaceChildren();
  if (!item) return byId("item").replaceChildren();
  const given = [box(words.description, item.description), ...Object.entries(item.context).map((each) => box(...each))];
  const turns = item.turns.map((turn, index) => drawTurn(turn, index + 1, index === item.turns.length - 1));
  byId("item").replaceChildren(...given.filter(Boolean), ...turns);
}

// Brings the answer into view, and points to whatever that leaves out of it.
export function scrollToAnswer() {
  const [answer, item] = [byId("item").querySelector(".judged"), byId("item")];
  scrollTo(0, 0);
  if (!answer) return;
  const room = innerHeight - byId("controls").offsetHeight;
  const top = (node) => node.getBoundingClientRect().top;
  if (top(answer) > room * 0.6) scrollBy(0, Math.max(top(item.lastChild) - 8, top(answer) - room * 0.5));
  const reference = item.querySelector(".last .given");
  if (top(item) < 0) byId("also").append(jumpTo(words.more_above, item));
  if (reference && top(reference) > room - 60) byId("also").append(jumpTo(words.reference_below, reference));
}
