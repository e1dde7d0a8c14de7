// Reads the embedded questions and draws one. Text goes in as text nodes only, never as markup.
const embedded = JSON.parse(document.getElementById("cases")?.textContent ?? "null");
const MOST_OPEN_PAIRS = 3;
const MOST_NAMED = 3;
const OUTCOMES = ["unmet", "unjudged", "met"];
const MARKS = ["unmet", "failed", "met"];

function say(key, values = {}) {
  return embedded.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function readQuestions() {
  const text = (position) => embedded.texts[position];
  const readVerdict = ([rater, person, kind, label, winner, disagrees, mark, ...reasons]) => ({
    rater: text(rater), person, kind, label: text(label), winner: text(winner), disagrees,
    mark: mark && { criterion: text(mark[0]), group: text(mark[1]), wording: text(mark[2]) },
    reasons: reasons.map((reason) => reason.map(text)),
  });
  const readAnswers = ({ answers }, models) => models.map((model) => {
    const [position, flag] = Object.hasOwn(answers, model) ? answers[model] : [];
    return { model, text: text(position), flag };
  });
  const readTurn = ([number, turn], index, turns) => {
    const earlier = (models) => turns.slice(0, index).map(([number, one]) => (
      { number, text: text(one.text), answers: readAnswers(one, models) }
    ));
    const cases = turn.cases.map(([models, rows, outcome, columns]) => ({
      models, answers: readAnswers(turn, models), verdicts: rows.map(readVerdict), earlier: () => earlier(models),
      outcome, columns: columns.map((column) => column.map(text)),
    }));
    cases.sort((one, other) => String(one.models).localeCompare(String(other.models)));
    return { number, text: text(turn.text), reference: text(turn.reference), cases };
  };
  return embedded.questions.map((question) => ({ ...question, turns: Object.entries(question.turns).map(readTurn) }));
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

// The body is drawn when first opened: one question may have hundreds of pairs.
function folded(className, summary, body, open) {
  const node = element("details", className, element("summary", "", summary));
  const draw = () => node.children.length === 1 && node.append(...body().filter(Boolean));
  node.addEventListener("toggle", draw);
  node.open = open;
  if (open) draw();
  return node;
}

const chip = (kind, text) => element("span", `chip ${kind}`, text);
const flagChip = (flag) => flag && chip(flag, say(flag));
const box = (heading, text, ...more) =>
  element("div", "box", heading && element("h5", "", heading), text && element("div", "text", text), ...more);

function drawVerdict(verdict) {
  const reasons = verdict.reasons.map(([heading, text]) => box(heading, text));
  return element(
    "div", "verdict", element("b", "", verdict.rater), " ", chip(verdict.kind, verdict.label), " ",
    verdict.disagrees && chip("disagrees", say("disagrees")), reasons.length && element("div", "texts", reasons),
  );
}

const isPoint = ({ criterion, group }) => criterion !== group;
function groupName(group) {
  if (group === "checklist") return say("checklist");
  return Object.hasOwn(embedded.check_names, group) ? embedded.check_names[group] : group;
}
const markName = (mark) => mark.criterion.replace(mark.group, () => groupName(mark.group));

// Fails first. One error usually takes every mark of a call, so it is written once.
function drawMarks(marks) {
  const raters = new Set(marks.map((verdict) => verdict.rater));
  const errors = new Set();
  const draw = ({ rater, kind, label, mark, reasons, disagrees }) => {
    const reason = reasons.map(([, text]) => text).join("\n");
    const repeated = kind === "failed" && errors.has(reason);
    if (kind === "failed") errors.add(reason);
    return element(
      "div", `verdict mark ${kind}`, chip(kind, label), " ", element("b", "", markName(mark)), " ",
      raters.size > 1 && element("small", "", rater), " ", disagrees && chip("disagrees", say("disagrees")),
      mark.wording && element("div", "wording text", mark.wording),
      reason && !repeated && element("div", "reason text", element("small", "", say(kind === "failed" ? "error" : "reason")), reason),
    );
  };
  return marks.toSorted((one, other) => MARKS.indexOf(one.kind) - MARKS.indexOf(other.kind)).map(draw);
}

function drawColumns(columns) {
  const rows = columns.flatMap(([name, text]) => [element("dt", "", name), element("dd", "text", text)]);
  return rows.length && element("div", "columns", element("h5", "", say("seen_columns")), element("dl", "", rows));
}

function drawAnswer({ model, text, flag }, verdicts = [], columns = []) {
  const node = box(
    [say("answer_of", { model }), " ", flag && chip(flag, say(flag === "failed" ? "unanswered" : flag))], text,
    drawColumns(columns), verdicts.filter((verdict) => !verdict.mark).map(drawVerdict),
    drawMarks(verdicts.filter((verdict) => verdict.mark)),
  );
  node.classList.add("answer");
  return node;
}

function flagsOf(cases) {
  const verdicts = cases.flatMap((one) => one.verdicts);
  const failed = cases.some(hasFailure);
  return [flagChip(failed && "failed"), flagChip(verdicts.some((verdict) => verdict.disagrees) && "disagrees")];
}

function hasFailure({ answers, verdicts }) {
  return answers.some((answer) => answer.flag === "failed") || verdicts.some((verdict) => verdict.kind === "failed");
}

const drawAnswers = (answers) =>
  answers.some((answer) => answer.text !== undefined) && element("div", "texts", answers.map((answer) => drawAnswer(answer)));

function peoplesChoice(verdicts) {
  const counts = new Map();
  for (const { label } of verdicts.filter((verdict) => verdict.person)) counts.set(label, (counts.get(label) ?? 0) + 1);
  const parts = [...counts].sort((one, other) => other[1] - one[1]).map(([label, count]) => `${label} ×${count}`);
  return parts.length && chip("people", `${say("people")}: ${parts.join(", ")}`);
}

function drawPair(pair, open, turn) {
  const [model, opponent] = pair.models;
  const asked = ({ number, text }) => element("div", "asked text", element("h5", "", say("turn", { turn: number })), text);
  const body = () => [
    ...pair.earlier().map((earlier) => element("div", "earlier", asked(earlier), drawAnswers(earlier.answers))),
    turn.number !== "1" && asked(turn), drawAnswers(pair.answers), drawColumns(pair.columns), ...pair.verdicts.map(drawVerdict),
  ];
  const judges = pair.verdicts.filter((verdict) => !verdict.person);
  const disagreeing = judges.filter((verdict) => verdict.disagrees);
  const named = (disagreeing.length ? disagreeing : judges.slice(0, 1)).map((one) => chip(one.kind, `${one.rater}: ${one.label}`));
  const summary = [element("b", "", say("versus", { model, opponent })), ...named, ...flagsOf([pair]), peoplesChoice(pair.verdicts)];
  return folded("case", summary, body, open);
}

const isAlone = (one) => one.models.length === 1;

function drawTurn(turn, numbered, later) {
  const alone = turn.cases.filter(isAlone);
  const pairs = turn.cases.filter((one) => !isAlone(one));
  // What a later answer follows on from, where a filter or the page's size has left its own case out.
  const context = new Map(later.filter(isAlone).flatMap((one) => one.earlier().find(({ number }) => number === turn.number).answers)
    .filter(({ model, text }) => text !== undefined && !alone.some((one) => one.models[0] === model))
    .map((answer) => [answer.model, drawAnswer(answer)]));
  return element(
    "div", "turn", element("h4", "", numbered && say("turn", { turn: turn.number })),
    turn.text && element("div", "asked text", turn.text),
    turn.reference && element("div", "asked text", element("h5", "", say("reference")), turn.reference),
    element("div", "texts", alone.map((one) => drawAnswer(one.answers[0], one.verdicts, one.columns)), [...context.values()]),
    pairs.map((pair) => drawPair(pair, pairs.length <= MOST_OPEN_PAIRS, turn)),
  );
}

const casesOf = (question) => question.turns.flatMap((turn) => turn.cases);
const worstOutcome = (cases) => OUTCOMES.find((outcome) => cases.some((one) => one.outcome === outcome));

// What a failed case failed on. A checklist's point is known by its wording.
function drawUnmet(cases) {
  const unmet = cases.filter((one) => one.outcome === "unmet").flatMap((one) => one.verdicts)
    .filter((verdict) => verdict.kind === "unmet" && verdict.mark.criterion);
  const names = [...new Set(unmet.map(({ mark }) => (isPoint(mark) && mark.wording) || markName(mark)))];
  const more = names.length > MOST_NAMED && say("more", { count: names.length - MOST_NAMED });
  return names.length && element("div", "unmet-names", names.slice(0, MOST_NAMED).map((name) => `× ${name}　`), more);
}

function drawQuestion(question, open) {
  const { id, category, turns } = question;
  const cases = casesOf(question);
  const outcome = worstOutcome(cases);
  const [errors, disagrees] = flagsOf(cases);
  const summary = [
    element("b", "", id), question.critical && chip("critical", say("critical")), outcome && chip(outcome, say(`case_${outcome}`)), outcome !== "unjudged" && errors, disagrees,
    category && chip("", category), element("span", "wording-start", turns[0].text.slice(0, 200)), drawUnmet(cases),
  ];
  const numbered = turns.some((turn) => turn.number !== "1");
  const body = () => turns.map((turn, index) => drawTurn(turn, numbered, casesOf({ turns: turns.slice(index + 1) })));
  return folded("card question", summary, body, open);
}
