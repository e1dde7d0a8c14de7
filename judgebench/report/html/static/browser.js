// Filters and pages the list of questions.
// Marked cases lead the page, and must not push the criteria far down.
const PAGE_SIZE = embedded?.marked ? 10 : 20;
const FILTERS = ["model", "outcome", "category", "rater", "criterion", "verdict"];
const KINDS = ["won", "lost", "decided", "tie", "inconsistent", "high", "middle", "low", "met", "unmet", "failed"];
const byId = (id) => document.getElementById(id);
const control = (name) => byId(`filter-${name}`);

// People are one rater in the filter, as they are in the figures.
const raterOf = (verdict) => (verdict.person ? say("people") : verdict.rater);

const modelOf = (name) => (Object.hasOwn(embedded.tries, name) ? embedded.tries[name] : name);

function hasKind(verdict, kind, model) {
  if (kind === "won") return modelOf(verdict.winner) === model;
  if (kind === "lost") return verdict.kind === "decided" && modelOf(verdict.winner) !== model;
  return verdict.kind === kind;
}

function matching(questions) {
  const [model, outcome, category, rater, criterion, kind] = FILTERS.map((name) => control(name).value);
  const disagrees = control("disagrees").checked;
  const sought = control("search").value.trim().toLowerCase();
  const mentions = (...texts) => texts.some((text) => text?.toLowerCase().includes(sought));
  const verdictFits = (verdict) =>
    (!rater || raterOf(verdict) === rater) && (!kind || hasKind(verdict, kind, model)) &&
    (!criterion || verdict.mark.group === criterion) &&
    (!disagrees || verdict.disagrees || (rater && verdict.person));
  const fits = (one) => {
    if (model && !one.models.map(modelOf).includes(model)) return false;
    if (outcome && one.outcome !== outcome) return false;
    if (disagrees && !one.verdicts.some((verdict) => verdict.disagrees)) return false;
    if (kind === "failed" && !rater && !criterion && hasFailure(one)) return true;
    return !(rater || kind || criterion) || one.verdicts.some(verdictFits);
  };
  const holdsText = ({ answers, verdicts, columns }) =>
    mentions(...answers.map((answer) => answer.text), ...columns.map(([, text]) => text)) ||
    verdicts.some((verdict) => mentions(verdict.mark.wording, ...verdict.reasons.flat()));
  // A turn with no verdict of its own is found through the later one that has.
  const leadsToIt = (one, turns) => one.earlier().some(({ number, text, answers }) =>
    !turns.find((turn) => turn.number === number).cases.some((other) => String(other.models) === String(one.models)) &&
    mentions(text, ...answers.map((answer) => answer.text)));
  const isNamed = ({ id }) => sought.includes(" #") && `${id.toLowerCase()} · `.startsWith(`${sought} · `);
  const narrowed = (question) => {
    const turns = question.turns.map((turn) => {
      const asked = !sought || mentions(question.id, turn.text);
      return { ...turn, cases: turn.cases.filter((one) => fits(one) && (asked || holdsText(one) || leadsToIt(one, question.turns))) };
    });
    // Earlier turns stay, since a follow-up makes no sense without them.
    return { ...question, turns: turns.slice(0, turns.findLastIndex((turn) => turn.cases.length) + 1) };
  };
  const inCategory = questions.filter((question) => !category || question.category === category)
    .filter((question) => question.critical || !control("critical").checked)
    .toSorted((one, other) => Boolean(other.critical) - Boolean(one.critical));
  const matches = (inCategory.some(isNamed) ? inCategory.filter(isNamed) : inCategory).map(narrowed).filter((question) => question.turns.length);
  const byOutcome = (outcome) => matches.filter((question) => worstOutcome(casesOf(question)) === outcome);
  return [...OUTCOMES, undefined].flatMap(byOutcome);
}

function offerFilters(questions) {
  const cases = questions.flatMap(casesOf);
  const verdicts = cases.flatMap((one) => one.verdicts);
  const distinct = (values) => [...new Set(values)].filter(Boolean).sort();
  const offer = (name, values, label = (value) => value) => {
    for (const value of values) control(name).append(new Option(label(value), value));
    control(name).parentElement.hidden = values.length < 2 && name !== "verdict" || !values.length;
  };
  const kinds = new Set(verdicts.map((verdict) => verdict.kind));
  if (kinds.has("decided")) kinds.add("won").add("lost");
  // A count's filter is offered even if all its cases were left out, so that it lists none and not all.
  const counted = (name) => [...document.querySelectorAll(`[data-${name}]`)].map((count) => count.dataset[name]);
  for (const kind of counted("verdict")) kinds.add(kind);
  if (cases.some(hasFailure)) kinds.add("failed");
  offer("model", distinct([...cases.flatMap((one) => one.models.map(modelOf)), ...counted("model")]));
  offer("category", distinct(questions.map((question) => question.category)));
  offer("outcome", embedded.marked ? OUTCOMES : [], (kind) => say(`case_${kind}`));
  offer("criterion", distinct([...verdicts.map((verdict) => verdict.mark.group), ...counted("criterion")]), groupName);
  offer("rater", distinct(verdicts.map(raterOf)));
  offer("verdict", KINDS.filter((kind) => kinds.has(kind)), say);
  control("critical").parentElement.hidden = !questions.some((question) => question.critical);
  control("disagrees").parentElement.hidden = !verdicts.some((verdict) => verdict.disagrees);
}

function startBrowser() {
  const questions = readQuestions();
  let found = questions;
  let start = 0;
  const unit = embedded.marked ? "_cases" : "";
  const show = (from) => {
    byId("question-list").dataset.start = start = from;
    const page = found.slice(start, start + PAGE_SIZE);
    byId("question-list").replaceChildren(...page.map((question) => drawQuestion(question, found.length === 1)));
    const range = { first: start + 1, last: start + page.length, total: found.length };
    byId("matches").textContent = found.length ? say(`showing${unit}`, range) : say(`no_match${unit}`);
    byId("previous").disabled = start === 0;
    byId("next").disabled = start + PAGE_SIZE >= found.length;
    byId("previous").hidden = byId("next").hidden = found.length <= PAGE_SIZE;
  };
  const refilter = () => {
    // Winning and losing are about the chosen model.
    for (const option of control("verdict").options) {
      option.disabled = ["won", "lost"].includes(option.value) && !control("model").value;
      if (option.disabled && option.selected) control("verdict").value = "";
    }
    found = matching(questions);
    show(0);
  };
  offerFilters(questions);
  // Nearly every case has a given criterion, so choosing one begins with the cases that fail it.
  control("criterion").addEventListener("input", ({ target }) => {
    if (!target.value || control("verdict").value) return;
    control("verdict").value = "unmet";
    if (!matching(questions).length) control("verdict").value = "";
  });
  byId("filters").addEventListener("input", refilter);
  byId("filters").addEventListener("restore", ({ detail }) => {
    refilter();
    if (detail < found.length) show(detail);
  });
  // A count of cases or marks, or the name of a try, sets the filters that list them.
  for (const count of document.querySelectorAll("[data-outcome], [data-criterion], [data-try]")) {
    count.addEventListener("click", () => {
      for (const name of FILTERS) {
        control(name).value = control(name).parentElement.hidden ? "" : count.dataset[name] ?? "";
      }
      control("search").value = count.dataset.try ?? "";
      control("disagrees").checked = control("critical").checked = false;
      refilter();
    });
  }
  byId("previous").addEventListener("click", () => show(start - PAGE_SIZE));
  byId("next").addEventListener("click", () => show(start + PAGE_SIZE));
  refilter();
}

if (embedded) startBrowser();
