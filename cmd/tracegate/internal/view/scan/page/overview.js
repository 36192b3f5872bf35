
// The overview: briefs, charts, and the list of traces.

const PAGE_SIZE = 100;

const COLUMNS = [
  { name: 'Severity', value: (row) => getRank(row.level) * 1000 + row.counted.length, descending: true },
  { name: 'Trace', value: (row) => row.name },
  { name: 'Findings', value: (row) => row.counted.length, descending: true },
  { name: 'Reward', value: (row) => row.reward ?? -Infinity, descending: true, className: 'number' },
  { name: 'Steps', value: (row) => row.steps, descending: true, className: 'number' },
  { name: 'Calls', value: (row) => row.calls, descending: true, className: 'number' },
];

const ROW_FILTERS = {
  '': () => true,
  unreviewed: (row) => row.counted.some((finding) => needsReview(finding) && !getVerdict(finding)),
  rewarded: (row) => row.reward > 0,
  incomplete: (row) => row.incomplete || row.error,
};

const listState = { level: '', check: '', column: COLUMNS[0], descending: true, limit: PAGE_SIZE, cursor: -1, rows: [] };

function selectRows() {
  const words = $('search').value.toLowerCase().split(/\s+/);
  const { level, check, column: { value }, descending } = listState;
  listState.rows = rows
    .filter((row) => (!level || row.level === level) && (!check || row.counted.some(({ id }) => id === check)))
    .filter((row) => ROW_FILTERS[$('only').value](row) && words.every((word) => row.searchText.includes(word)))
    .sort((a, b) => ((value(a) > value(b)) - (value(a) < value(b))) * (descending ? -1 : 1));
}

function updateList(change) {
  Object.assign(listState, { limit: PAGE_SIZE, cursor: -1 }, change);
  selectRows();
  drawList();
}

function drawList() {
  $('columns').replaceChildren(...COLUMNS.map(createColumnHeader));
  $('rows').replaceChildren(...listState.rows.slice(0, listState.limit).map(createTableRow));
  $('more').hidden = listState.rows.length <= listState.limit;
  $('shown').textContent = `${formatNumber(listState.rows.length)} of ${formatCount(rows.length, 'trace')}`;
  $('chips').replaceChildren(...['level', 'check'].filter((key) => listState[key]).map((key) =>
    createElement('button', { className: 'chip', title: 'Remove this filter', onclick: () => updateList({ [key]: '' }) }, listState[key], ' ×')));
  for (const bar of document.querySelectorAll('.bar')) bar.ariaPressed = [listState.level, listState.check].includes(bar.value);
}

function createColumnHeader(column) {
  const sorted = column === listState.column;
  const onclick = () => updateList({ column, descending: sorted ? !listState.descending : Boolean(column.descending) });
  const order = listState.descending ? 'descending' : 'ascending';
  return createElement('th', { className: column.className ?? '', ariaSort: sorted ? order : null }, createElement('button', { onclick }, column.name));
}

function createTableRow(row, position) {
  const MAX_TAGS = 3;
  const tags = row.counted.slice(0, MAX_TAGS).map((finding) => createElement('a', {
    className: `tag ${finding.severity} ${getVerdict(finding)}`, href: buildLink(row, finding.id), title: report.checks[finding.id].title,
  }, finding.id));
  const onclick = (event) => {
    listState.cursor = position;
    if (!event.target.closest('a') && getSelection().isCollapsed) location.hash = buildLink(row, listState.check);
  };
  return createElement('tr', { className: position === listState.cursor ? 'current' : '', onclick },
    createElement('td', {}, createBadge(row.level)),
    createElement('td', { className: 'name' },
      createElement('a', { href: buildLink(row, listState.check), title: row.name }, row.name.slice(commonPathPrefix.length).replace('/agent/trajectory.json', '')),
      createElement('div', { className: 'muted' }, [row.model, row.incomplete && 'incomplete'].filter(Boolean).join(' · '))),
    createElement('td', {}, row.error, tags, row.counted.length > MAX_TAGS && createElement('span', { className: 'muted' }, `+${row.counted.length - MAX_TAGS}`)),
    [row.reward === undefined ? '–' : Number(row.reward.toFixed(3)), row.steps, row.calls].map((n) => createElement('td', { className: 'number' }, n)));
}

function moveCursor(delta) {
  listState.cursor = Math.max(0, Math.min(listState.cursor + delta, listState.rows.length - 1));
  listState.limit = Math.max(listState.limit, listState.cursor + 1);
  drawList();
  $('rows').children[listState.cursor]?.scrollIntoView({ block: 'nearest' });
}

function drawBars(containerId, key, bars) {
  const maxTraces = Math.max(1, ...bars.map(({ traces }) => traces));
  $(containerId).replaceChildren(...bars.map(({ value, level, traces, title = '' }) => {
    const fill = createElement('i');
    fill.style.width = `${(100 * traces) / maxTraces}%`;
    const onclick = () => updateList({ [key]: listState[key] === value ? '' : value });
    return createElement('button', { className: `bar ${level}`, value, title, onclick, disabled: traces === 0 },
      createElement('span', { className: 'label' }, value), createElement('span', { className: 'track' }, traces > 0 && fill), createElement('b', {}, formatNumber(traces)));
  }));
  if (bars.length === 0) $(containerId).append(createElement('p', { className: 'muted' }, 'Nothing at low or above.'));
}

function drawCharts() {
  const levels = LEVELS.map((level) => ({ value: level, level, traces: rows.filter((row) => row.level === level).length }));
  drawBars('by-severity', 'level', levels.filter(({ level, traces }) => traces > 0 || level !== 'unreadable').reverse());

  const checks = new Map();
  for (const { id, severity } of rows.flatMap((row) => row.counted).filter(needsReview)) {
    const bar = checks.get(id) ?? { value: id, level: severity, traces: 0, title: report.checks[id].title };
    checks.set(id, { ...bar, traces: bar.traces + 1, level: getRank(severity) > getRank(bar.level) ? severity : bar.level });
  }
  drawBars('by-check', 'check', [...checks.values()].sort((a, b) => getRank(b.level) - getRank(a.level) || b.traces - a.traces));
}

function createFactList(facts) {
  const groups = [];
  for (const [label, text] of facts) {
    if (label) groups.push(createElement('div', {}, createElement('dt', {}, label)));
    groups.at(-1).append(createElement('dd', {}, text));
  }
  return createElement('dl', {}, groups);
}

function createBriefCard({ path, facts }) {
  const score = facts.find(([label]) => label === 'Score')[1].split(' · ')[0];
  return createElement('details', { className: 'brief', open: report.briefs.length === 1 },
    createElement('summary', {}, createElement('b', { title: path }, path.startsWith(commonPathPrefix) ? path.slice(commonPathPrefix.length) : path), createElement('span', { className: 'muted' }, score)), createFactList(facts));
}

function drawLabels() {
  if (!report.labels) return;
  $('labels').className = 'card brief';
  $('labels').replaceChildren(createElement('h2', {}, 'Known labels'), createFactList(report.labels));
}

function drawBriefs() {
  if (report.briefs.length === 0) return;
  $('briefs').className = report.briefs.length > 1 ? 'card many' : 'card';
  $('briefs').replaceChildren(createElement('h2', {}, report.briefs.length > 1 ? formatCount(report.briefs.length, 'job') : 'Job'), ...report.briefs.map(createBriefCard));
}
