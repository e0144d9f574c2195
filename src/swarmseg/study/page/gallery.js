// Only one page of cards is ever in the document, so a study's size hardly matters.
const PAGE_SIZE = 48;

const cards = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const fields = form.elements;
const enlarged = document.getElementById("enlarged");
let matching = cards;

// A string among the children becomes a text node, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// macOS stores an accent in a file's name apart from its letter.
function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function wordsOf(card) {
  const said = card.sections.map((section) => [section.by, section.automatic, section.corrected]);
  return (card.words ??= folded([card.name, said].flat(Infinity).join("\n")));
}

function passes(section, status, grade) {
  const hasGrade = grade === "disputed" ? section.disputed : section.grade === grade;
  return (!status || section.status === status) && (!grade || hasGrade);
}

function leastConfidence(card) {
  return Math.min(...card.sections.map((section) => section.confidence));
}

function filter() {
  const [search, status, grade] = [fields.search.value.trim(), fields.status.value, fields.grade.value];
  const wanted = folded(search);
  matching = cards.filter(
    (card) =>
      card.sections.some((section) => passes(section, status, grade)) &&
      (!wanted || wordsOf(card).includes(wanted)),
  );
  if (fields.order.value === "confidence") {
    matching.sort((one, other) => leastConfidence(one) - leastConfidence(other));
  }
  show(1);
}

function show(wanted) {
  const last = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  const page = Math.min(Math.max(1, Math.round(wanted) || 1), last);
  const start = (page - 1) * PAGE_SIZE;
  const shown = matching.slice(start, start + PAGE_SIZE);
  document.getElementById("cards").replaceChildren(...shown.map(figure));
  fields.shown.value = shown.length
    ? `${start + 1}–${start + shown.length} of ${matching.length} images`
    : "No image matches";
  Object.assign(fields.page, { value: page, max: last });
  fields.previous.disabled = page === 1;
  fields.next.disabled = page === last;
}

function turnTo(page) {
  show(page);
  document.getElementById("gallery").scrollIntoView();
}

function figure(card) {
  const picture = element("img", { loading: "lazy", src: card.picture, alt: card.name });
  const button = element("button", { title: "Enlarge" }, picture);
  picture.onerror = () => button.replaceWith(element("p", { className: "said" }, "The overlay is missing."));
  button.onclick = () => {
    enlarged.replaceChildren(picture.cloneNode());
    enlarged.showModal();
  };
  const lines = card.sections.flatMap((section, index) =>
    describe(section, card.sections.length > 1 ? `Section ${index + 1}: ` : ""),
  );
  return element("figure", {}, button, element("figcaption", {}, element("b", {}, card.name), ...lines));
}

function describe(section, prefix) {
  const fit = section.plate === null ? "" : `, plate ${section.plate}, confidence ${section.confidence.toFixed(2)}`;
  const correction = `corrected by ${section.by}${section.empty ? ": no hippocampus" : ""}`;
  const status = section.by ? correction : section.status + fit;
  return [
    element("div", {}, prefix + status),
    ...section.automatic.map((said) => judgement(said, section.by ? " on the automatic fit" : "")),
    ...section.corrected.map((said) => judgement(said, " on the correction")),
  ];
}

function judgement([grader, grade, note], about) {
  const words = [grade, note].filter(Boolean).join(" · ");
  return element("div", { className: `said ${grade}` }, `${grader}${about}: ${words}`);
}

for (const name of ["search", "status", "grade", "order"]) fields[name].oninput = filter;
fields.page.onchange = () => turnTo(fields.page.valueAsNumber);
fields.previous.onclick = () => turnTo(fields.page.valueAsNumber - 1);
fields.next.onclick = () => turnTo(fields.page.valueAsNumber + 1);
form.onsubmit = (event) => event.preventDefault();
enlarged.onclick = () => enlarged.close();
filter();
