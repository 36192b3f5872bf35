
// Routing, key bindings and initialisation.

let overviewScroll = 0;

function showView(name) {
  if (!$('overview').hidden) overviewScroll = scrollY;
  $('overview').hidden = name !== 'overview';
  $('trace').hidden = name !== 'trace';
}

async function applyRoute() {
  const link = new URLSearchParams(location.hash.slice(1));
  const row = rows.find(({ name }) => name === link.get('trace'));
  if (row) return openTrace(row, link.get('finding'));
  showView('overview');
  selectRows();
  drawList();
  return scrollTo(0, overviewScroll);
}

function drawProgress() {
  const findings = rows.flatMap((row) => row.counted).filter((finding) => needsReview(finding) || getVerdict(finding));
  const reviewed = findings.filter(getVerdict).length;
  $('progress').textContent = findings.length ? `${formatNumber(reviewed)} of ${formatCount(findings.length, 'finding')} reviewed` : '';
}

function drawTotals() {
  const formatNonZero = (n, label) => n > 0 && `${formatNumber(n)} ${label}`;
  $('totals').textContent = [
    formatCount(rows.length, 'trace'), formatNonZero(rows.filter((row) => row.incomplete).length, 'incomplete'),
    formatNonZero(rows.filter((row) => row.error).length, 'unreadable'), report.categories, commonPathPrefix,
  ].filter(Boolean).join(' · ');
}

function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
  storage.set('theme', root.dataset.theme);
}

const KEY_BINDINGS = {
  anywhere: { e: exportBaseline, t: toggleTheme, '?': () => $('keys').showModal() },
  overview: {
    j: () => moveCursor(1),
    k: () => moveCursor(-1),
    '/': () => $('search').focus(),
    Enter: () => { if (listState.rows[listState.cursor]) location.hash = buildLink(listState.rows[listState.cursor], listState.check); },
  },
  trace: {
    j: () => moveFinding(1),
    k: () => moveFinding(-1),
    '.': () => moveEvidence(1),
    ',': () => moveEvidence(-1),
    n: () => moveTrace(1),
    p: () => moveTrace(-1),
    v: () => reviewFinding('valid'),
    f: () => reviewFinding('false'),
    Escape: () => { location.hash = ''; },
  },
};

function handleKey(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || $('keys').open) return;
  if (event.target.matches('input, select')) {
    if (event.key === 'Escape' || event.key === 'Enter') event.target.blur();
    return;
  }
  if (event.key === 'Enter' && event.target.matches('a, button, summary')) return;
  const action = KEY_BINDINGS.anywhere[event.key] ?? KEY_BINDINGS[$('trace').hidden ? 'overview' : 'trace'][event.key];
  if (!action) return;
  event.preventDefault();
  document.activeElement.blur();
  action();
}

document.documentElement.dataset.theme = storage.get('theme') ?? '';
addEventListener('hashchange', applyRoute);
addEventListener('keydown', handleKey);
$('search').oninput = $('only').onchange = () => updateList({});
$('more').onclick = () => updateList({ limit: listState.limit + 5 * PAGE_SIZE });
$('previous').onclick = () => moveTrace(-1);
$('next').onclick = () => moveTrace(1);
$('export').onclick = exportBaseline;
$('theme').onclick = toggleTheme;
$('help').onclick = KEY_BINDINGS.anywhere['?'];
drawTotals();
drawProgress();
drawBriefs();
drawLabels();
drawCharts();
selectRows();
applyRoute();
