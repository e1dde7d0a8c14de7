// Filters a long group of examples, and shows it a few at a time.
for (const filters of document.querySelectorAll(".example-filters")) {
  const AT_A_TIME = 20;
  const examples = [...filters.parentElement.querySelectorAll(".example")];
  const [tag, search, count, more] = ["select", "input", "small", "button"].map((name) => filters.querySelector(name));
  let limit = AT_A_TIME;
  const show = () => {
    filters.dataset.limit = limit;
    const sought = search.value.trim().toLowerCase();
    const found = examples.filter(({ dataset, textContent }) =>
      (!tag?.value || dataset.tags.split("\n").includes(tag.value)) && textContent.toLowerCase().includes(sought));
    const shown = new Set(found.slice(0, limit));
    for (const example of examples) example.hidden = !shown.has(example);
    count.textContent = `${found.length} / ${examples.length}`;
    more.hidden = found.length <= limit;
  };
  filters.parentElement.append(more);
  filters.addEventListener("input", () => {
    limit = AT_A_TIME;
    show();
  });
  filters.addEventListener("restore", ({ detail }) => {
    limit = detail;
    show();
  });
  more.addEventListener("click", () => {
    limit += 5 * AT_A_TIME;
    show();
  });
  show();
}
