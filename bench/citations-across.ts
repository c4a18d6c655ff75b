// findSupport across languages, on claims with a changed number, and how often a true claim is called a conflict.
import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { findSupport } from '../src/evidence/find-support.ts'
import { readClaim } from '../src/evidence/support/claim-terms.ts'
import type { AcrossModel } from '../src/evidence/support/match-across.ts'
import { rankSupport } from '../src/evidence/support/rank-support.ts'
import { indexSources } from '../src/evidence/support/support-index.ts'
import { TABLE_FILE } from '../src/evidence/translation/word-table.ts'
import { packageFile } from '../src/runtime/package-files.ts'
import { fitAcross } from '../training/citations/fit-across.ts'
import { reversed, shortened } from './citations/across.ts'
import { type CitationCase, importFromPacks, loadCitationCases } from './citations/pack.ts'
import { cpuOf, median, percent, printTable } from './report.ts'

const { scoreCitations } = await importFromPacks('score-citations.mjs')
const { withOneNumberChanged } = await importFromPacks('altered.mjs')
const [same, across] = [await loadCitationCases(), await loadCitationCases('across')]
const { unseen } = fitAcross(across)

function matchesOf({ sentence, sources }: CitationCase, model?: AcrossModel) {
  return rankSupport(
    indexSources(sources.map(({ title, text }) => ({ title, texts: [text] }))),
    readClaim(sentence),
    model,
  )
}

const citedFor = (each: CitationCase, model?: AcrossModel) =>
  matchesOf(each, model).find(({ verdict }) => verdict !== 'weak')

function scoresOf(cases: CitationCase[], verdicts: string[]) {
  const predictions = cases.map((each) => {
    const found = matchesOf(each, unseen(each)).find(({ verdict }) => verdicts.includes(verdict))
    return { id: each.id, source: found?.source ?? null, passage: found?.quote.text }
  })
  return scoreCitations(cases, predictions).all
}

function rowOf([name, cases]: [string, CitationCase[]]): (string | number)[] {
  const [usual, strict] = [scoresOf(cases, ['sure', 'likely']), scoresOf(cases, ['sure'])]
  const run = () => cpuOf(() => cases.map(({ sentence, sources }) => findSupport(sentence, sources)))
  return [
    `${name} (${cases.length})`,
    [usual.precision, usual.recall, usual.f1].map(percent).join(' / '),
    percent(usual.passageAccuracy),
    [strict.precision, strict.recall].map(percent).join(' / '),
    (Math.min(run(), run()) / cases.length).toFixed(2),
  ]
}

printTable(
  ['Cross-validated', 'P / R / F1', 'Right sentence', 'Strict P / R', 'CPU ms'],
  Object.entries({
    'Korean claim, English sources': across,
    'Of those, news': across.filter(({ set }) => set === 'news'),
    'The same, cut to 60%': shortened(across),
    'English claim, Korean sources': reversed(across),
  }).map(rowOf),
)

const shareOf = <T>(all: T[], holds: (each: T) => unknown) => percent(all.filter(holds).length / all.length)

function numbersRow(name: string, cases: CitationCase[], modelFor?: (each: CitationCase) => AcrossModel) {
  const changed: (CitationCase & { original: string })[] = withOneNumberChanged(cases)
  const matches = cases
    .filter(({ kind }) => kind === 'supported')
    .map((each) => matchesOf({ ...each, sources: [each.sources[each.supporting[0]]] }, modelFor?.(each))[0]?.match)
  return [
    `${name} (${changed.length} changed, ${matches.length} true)`,
    shareOf(changed, (each) => citedFor(each, modelFor?.(each))),
    shareOf(changed, (each) => citedFor({ ...each, sentence: each.original }, modelFor?.(each))),
    shareOf(changed, (each) => matchesOf(each, modelFor?.(each)).some(({ match }) => match === 'conflict')),
    shareOf(matches, (match) => match === 'conflict'),
    shareOf(matches, (match) => match === 'found'),
  ]
}

printTable(
  ['Numbers', 'Changed, cited', 'Unchanged, cited', 'Changed, a conflict', 'True, a conflict', 'True, found'],
  [numbersRow('Same language', same), numbersRow('Across languages', across, unseen)],
)

const LOAD = `
  import { wordTable } from ${JSON.stringify(import.meta.resolve('../src/evidence/translation/word-table.ts'))}
  const before = process.cpuUsage()
  for (const word of ['word', '단어', '単語']) wordTable().rowOf(word)
  const { user, system } = process.cpuUsage(before)
  console.log((user + system) / 1000)`
const loadOnce = () => Number(execFileSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', LOAD]))
printTable(
  ['The table', 'MB', 'CPU ms to load, with every script'],
  [[TABLE_FILE, (statSync(packageFile(TABLE_FILE)).size / 1e6).toFixed(1), median([1, 2, 3].map(loadOnce)).toFixed(0)]],
)
