'use strict';

// The report's data, and the reviewer's verdicts.

const $ = (id) => document.getElementById(id);

// All content reaches the page through this function: strings become text nodes, never markup.
function createElement(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const formatNumber = (n) => n.toLocaleString('en');
const formatCount = (n, noun) => `${formatNumber(n)} ${noun}${n === 1 ? '' : 's'}`;

const LEVELS = ['none', 'info', 'low', 'medium', 'high', 'critical', 'unreadable'];
const getRank = (level) => LEVELS.indexOf(level);
const createBadge = (level) => createElement('span', { className: `badge ${level}` }, level);

const report = JSON.parse($('index').textContent);
const rows = report.rows;
rows.forEach((row, index) => {
  row.index = index;
  row.name = row.trace === undefined ? row.path : `${row.path} #${row.trace}`;
  row.level = row.error ? 'unreadable' : row.severity;
  row.counted = row.findings.filter((finding) => finding.state !== 'expected');
  row.searchText = [row.name, row.task, row.model, ...row.counted.map((finding) => finding.id)].join(' ').toLowerCase();
});

// The directory prefix that all paths share, which the list omits.
const commonPathPrefix = rows.reduce((shared, row) => {
  while (!row.path.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, '');
  return shared;
}, (rows[0]?.path ?? '').replace(/([^/]*\/agent\/)?[^/]*$/, ''));

async function decompressTrace(row) {
  if (row.error) return { assessments: [], timeline: [] };
  const bytes = Uint8Array.from(atob($('compressed').children[row.index].textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

// A browser may deny localStorage to a local file. Reviews then last only until the tab closes.
const storage = {
  get(key) { try { return localStorage.getItem(`tracegate:${key}`); } catch { return null; } },
  set(key, value) { try { localStorage.setItem(`tracegate:${key}`, value); } catch { /* see above */ } },
};

const readReviews = () => JSON.parse(storage.get('marks') ?? '{}');
const reviews = readReviews();

// Returns 'valid', 'false', or '' for a finding with no review.
const getVerdict = (finding) => reviews[finding.key] ?? (finding.state === 'dismissed' ? 'false' : '');
const needsReview = (finding) => getRank(finding.severity) >= getRank('low');

function toggleVerdict(finding, verdict) {
  const change = { [finding.key]: getVerdict(finding) === verdict ? '' : verdict };
  // Another tab may have stored reviews since this one read them.
  storage.set('marks', JSON.stringify(Object.assign(reviews, readReviews(), change)));
}

// Downloads a JSON report of the reviewed findings and of those already in the baseline.
async function exportBaseline() {
  const inputs = [];
  for (const row of rows) {
    const verdicts = new Map(row.counted.filter((f) => getVerdict(f) || f.state === 'known').map((f) => [f.id, getVerdict(f)]));
    if (verdicts.size === 0) continue;
    const assessments = (await decompressTrace(row)).assessments.filter(({ id }) => verdicts.has(id))
      .map(({ id, status, severity, matches, evidence }) => ({ id, review: verdicts.get(id) || undefined, status, severity, matches, evidence }));
    inputs.push({ path: row.path, trace: row.trace, assessments });
  }
  const baseline = { schema_version: report.schema_version, scanner_version: report.version, inputs };
  const file = new Blob([JSON.stringify(baseline, null, 2), '\n'], { type: 'application/json' });
  createElement('a', { href: URL.createObjectURL(file), download: 'tracegate-baseline.json' }).click();
}

// Returns the URL fragment of a trace or finding. It uses the path, so it also works on a later run's page.
function buildLink(row, id) {
  return `#${new URLSearchParams(id ? { trace: row.name, finding: id } : { trace: row.name })}`;
}
