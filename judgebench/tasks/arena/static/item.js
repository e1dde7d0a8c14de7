// Draws an item to label: all that the judge saw, with the answer to grade marked.

import { answerBody, byId, element, say, words } from "./shared.js";

const box = (title, text) => text && element("div", "box given", element("h3", "", title), element("div", "raw-text", text));

// A call, its result and the like have a frame and a heading of their own, so that none is taken for words.
function drawPart(part) {
  if (part.kind === "words") return answerBody(part);
  return [element("div", `step ${part.kind}`, element("small", "", words[part.kind]), element("div", "raw-text", part.text))];
}

function drawTurn(turn, last) {
  const answers = turn.answers.map((parts) => element("div", "box reply", element("h3", ""), ...parts.flatMap(drawPart)));
  return element(
    "div", last ? "turn last" : "turn earlier", element("div", "asked", turn.question),
    element("div", "texts", ...answers), box(words.reference, turn.reference),
  );
}

// Puts the frame round what a criterion is about: the last answer, or the whole conversation.
export function frame(field) {
  const conversation = byId("item").querySelector(".conversation");
  if (!conversation) return;
  const whole = Boolean(field?.whole_conversation);
  conversation.classList.toggle("judged", whole);
  conversation.querySelectorAll(".turn").forEach((turn, index) => {
    const last = turn.matches(".last");
    const answers = turn.querySelectorAll(".reply");
    const pair = answers.length === 2;
    const title = whole ? "turn_answer" : !last ? "earlier_answer" : pair ? "to_compare" : "to_grade";
    answers.forEach((answer, side) => {
      answer.classList.toggle("judged", last && !whole);
      answer.firstChild.textContent = say(title, { name: pair ? words[`side_${"ab"[side]}`] : "", turn: index + 1 }).trim();
    });
  });
}

// The height that the panel covers at the foot of the window. Beside the conversation, it covers none.
export function coveredHeight() {
  const isBeside = byId("controls").getBoundingClientRect().left >= byId("item").getBoundingClientRect().right;
  return isBeside ? 0 : byId("controls").offsetHeight;
}

function jumpTo(label, target) {
  const button = element("button", "jump", label);
  button.addEventListener("click", () => target.scrollIntoView());
  return button;
}

export function showItem(item) {
  byId("also").replaceChildren();
  if (!item) return byId("item").replaceChildren();
  const material = [box(words.description, item.description), ...Object.entries(item.context).map((column) => box(...column))];
  const turns = item.turns.map((turn, index) => drawTurn(turn, index === item.turns.length - 1));
  const conversation = element("div", "conversation", element("p", "whole", words.whole_conversation), ...turns);
  byId("item").replaceChildren(...material.filter(Boolean), conversation);
}

// Brings the answer into view, and points to whatever that leaves out of it.
export function scrollToAnswer() {
  const [answer, item] = [byId("item").querySelector(".judged"), byId("item")];
  scrollTo(0, 0);
  if (!answer) return;
  const room = innerHeight - coveredHeight();
  const top = (node) => node.getBoundingClientRect().top;
  const start = answer.closest(".turn") ?? answer;
  if (top(answer) > room * 0.5) scrollBy(0, Math.max(top(start) - 8, top(answer) - room * 0.5));
  const reference = item.querySelector(".last .given");
  if (top(item) < 0) byId("also").append(jumpTo(words.more_above, item));
  if (reference && top(reference) > room - 60) byId("also").append(jumpTo(words.reference_below, reference));
}
