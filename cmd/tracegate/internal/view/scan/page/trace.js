
// One trace: its findings beside its timeline.

// evidence maps a check's id to the nodes that show its evidence.
const traceState = { row: null, trace: null, finding: null, evidenceIndex: 0, evidence: new Map() };

async function openTrace(row, id) {
  if (traceState.row !== row) {
    const link = location.hash;
    const trace = await decompressTrace(row);
    if (location.hash !== link) return; // the reviewer navigated elsewhere during decompression
    Object.assign(traceState, { row, trace, evidence: new Map() });
    drawTraceSummary();
    $('timeline').replaceChildren(createElement('div', {}, createTimelineNotice(), trace.timeline.map(createStepCard)));
  }
  showView('trace');
  scrollTo(0, 0);
  listState.cursor = listState.rows.indexOf(row);
  $('position').textContent = listState.cursor < 0 ? '' : `${formatNumber(listState.cursor + 1)} of ${formatNumber(listState.rows.length)}`;
  selectFinding(row.findings.find((finding) => finding.id === id) ?? row.findings[0]);
}

function drawTraceSummary() {
  const { row, trace } = traceState;
  $('about').replaceChildren(createElement('div', {},
    createElement('h1', {}, row.name),
    createElement('p', { className: 'muted' }, createBadge(row.level), ' ', [trace.facts, row.model].filter(Boolean).join(' · ')),
    (row.error || trace.gaps) && createElement('p', { className: 'notice' }, row.error || trace.gaps),
    !row.error && row.findings.length === 0 && createElement('p', {}, trace.gaps ? 'Nothing was found in what could be read.' : 'No findings.')));
}

function createTimelineNotice() {
  const { row, trace } = traceState;
  const createNotice = (text) => createElement('p', { className: 'notice' }, text, ' ', createElement('code', {}, 'tracegate show'), ' reads the whole trace.');
  if (trace.shortened) return createNotice('This report is large, so only the first evidence of this trace is in it.');
  return !row.error && trace.timeline.length === 0 && createNotice('This report contains no steps of this trace.');
}

function formatLocation(evidence) {
  const where = [evidence.trajectory, `step ${evidence.step_id}`].filter(Boolean).join(' ');
  return evidence.channel && evidence.channel !== 'metadata' ? `${where}, ${evidence.channel.replace('observation', 'result')}` : where;
}

function createFindingCard(finding) {
  const assessment = traceState.trace.assessments.find(({ id }) => id === finding.id);
  const check = report.checks[finding.id];
  const [first] = assessment.evidence;
  const where = first ? formatLocation(first) + (assessment.matches > 1 ? ` and ${assessment.matches - 1} more` : '') : 'whole trace';
  const isCurrent = finding === traceState.finding;
  const isExpected = finding.state === 'expected';
  const verdict = getVerdict(finding);
  return createElement('article', { className: `finding ${isExpected ? 'none' : finding.severity} ${isCurrent ? 'current' : ''}` },
    createElement('a', { href: buildLink(traceState.row, finding.id), title: 'Link to this finding' },
      createElement('span', { className: 'title' }, check.title), createBadge(finding.severity),
      createElement('span', { className: 'muted' }, createElement('code', {}, finding.id), ` · ${where}`),
      createElement('span', { className: `verdict ${verdict}` }, verdict || finding.state)),
    isCurrent && [
      ...(check.doc ?? '').split('\n\n').map((paragraph) => paragraph && createElement('p', {}, paragraph)),
      isExpected ? createElement('p', {}, `Expected by ${assessment.expected_by.join(', ')}.`) : createFindingActions(finding),
    ]);
}

function createFindingActions(finding) {
  const evidenceCount = traceState.evidence.get(finding.id)?.length ?? 0;
  const createVerdictButton = (verdict, label) => createElement('button', {
    className: `mark-${verdict}`, ariaPressed: getVerdict(finding) === verdict, onclick: () => reviewFinding(verdict),
  }, label, createElement('kbd', {}, verdict[0]));
  return createElement('div', { className: 'actions' }, createVerdictButton('valid', 'Valid'), createVerdictButton('false', 'False'),
    evidenceCount > 1 && createElement('button', { onclick: () => moveEvidence(1) }, `Evidence ${traceState.evidenceIndex + 1} of ${evidenceCount}`, createElement('kbd', {}, '.')));
}

function drawFindings() {
  $('findings').replaceChildren(...traceState.row.findings.map(createFindingCard));
}

function selectFinding(finding) {
  Object.assign(traceState, { finding, evidenceIndex: 0 });
  moveEvidence(0);
  $('findings').querySelector('.current')?.scrollIntoView({ block: 'nearest' });
}

function moveFinding(delta) {
  const finding = traceState.row.findings[traceState.row.findings.indexOf(traceState.finding) + delta];
  if (!finding) return;
  history.replaceState(null, '', buildLink(traceState.row, finding.id));
  selectFinding(finding);
}

function moveEvidence(delta) {
  const nodes = traceState.evidence.get(traceState.finding?.id) ?? [];
  traceState.evidenceIndex = nodes.length && (traceState.evidenceIndex + delta + nodes.length) % nodes.length;
  $('timeline').querySelector('.selected-evidence')?.classList.remove('selected-evidence');
  const node = nodes[traceState.evidenceIndex];
  node?.classList.add('selected-evidence');
  const marked = node && [...node.querySelectorAll('mark')].find((mark) => mark.title.split('\n').includes(traceState.finding.id));
  (marked ?? node)?.scrollIntoView({ block: 'center' });
  drawFindings();
}

function moveTrace(delta) {
  const row = listState.rows[listState.cursor + delta];
  if (row) location.hash = buildLink(row, listState.check);
}

function reviewFinding(verdict) {
  if (!traceState.finding || traceState.finding.state === 'expected') return;
  toggleVerdict(traceState.finding, verdict);
  drawFindings();
  drawProgress();
}

function getHighestLevel(ids) {
  const counted = traceState.row.counted.filter(({ id }) => ids.includes(id));
  return LEVELS[Math.max(0, ...counted.map(({ severity }) => getRank(severity)))];
}

// Records node as evidence of each check in ids, and appends a link to each finding.
function addEvidenceLinks(node, ids = []) {
  for (const id of ids) {
    if (!traceState.evidence.has(id)) traceState.evidence.set(id, []);
    traceState.evidence.get(id).push(node);
  }
  const tags = ids.map((id) => createElement('a', { className: `tag ${getHighestLevel([id])}`, href: buildLink(traceState.row, id) }, id));
  if (tags.length > 0) node.append(createElement('div', { className: 'flags' }, tags));
  return node;
}

function createStepCard(step) {
  const head = createElement('div', { className: 'head' },
    createElement('b', {}, `Step ${step.step_id}`), createElement('span', { className: 'speaker' }, step.speaker),
    createElement('span', { className: 'muted' }, [step.trajectory, step.copied && 'copied context'].filter(Boolean).join(' · ')),
    createElement('time', { className: 'muted' }, step.time?.replace('T', ' ').replace(/\.\d+/, '')));
  const calls = step.blocks.filter(({ kind }) => kind === 'call').length;
  return createElement('section', { className: `step card ${step.speaker === 'agent' ? '' : 'non-agent'}` },
    addEvidenceLinks(head, step.marks), step.blocks.map((block) => createBlockRow(block, calls > 1)));
}

const BLOCK_LABELS = { message: 'says', reasoning: 'thinks', call: 'call', result: 'result', gap: 'gap' };

function createBlockRow(block, numbered) {
  const isNumbered = numbered && block.call !== undefined && block.kind !== 'argument';
  const label = block.failed ? 'failed' : BLOCK_LABELS[block.kind] ?? block.label;
  const text = block.kind === 'call' || block.kind === 'gap' ? escapeControls(block.label ?? '') : (block.pieces ?? []).flatMap(createSegmentNodes);
  return addEvidenceLinks(createElement('div', { className: `block ${block.kind} ${block.failed ? 'failed' : ''}` },
    createElement('span', { className: 'label', title: label ?? '' }, label, isNumbered && ` ${block.call}`), createElement('pre', {}, text)), block.marks);
}

function createSegmentNodes(segment) {
  if (segment.omitted) return createElement('span', { className: 'omitted' }, `${formatNumber(segment.omitted)} bytes left out`);
  if (!segment.marks) return escapeControls(segment.text);
  return createElement('mark', { className: getHighestLevel(segment.marks), title: segment.marks.join('\n') }, escapeControls(segment.text));
}

// Returns nodes for text with control and format characters escaped, since they could hide or reorder it.
function escapeControls(text) {
  const parts = text.replaceAll('\r\n', '\n').split(/((?:(?![\n\t\u200d])[\p{Cc}\p{Cf}])+)/u);
  const escapeRun = (run) => [...run].map((c) => `\\u{${c.codePointAt(0).toString(16)}}`).join('');
  return parts.map((part, i) => (i % 2 ? createElement('span', { className: 'control' }, escapeRun(part)) : part));
}
