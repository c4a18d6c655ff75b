// How often a real model answers rightly from our passages and from MiniSearch's, on the same budget.
// Flags: --count N (the first N questions, 140 by default), --log FILE (each prompt and reply, as JSON lines).
import { writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { selectWith } from '../src/evidence/select-passages.ts'
import { unseenRankers } from '../training/passages/cross-validate.ts'
import { pairedInterval, wilsonInterval } from './answers/interval.ts'
import { canJudge, holdsAnswer } from './answers/judge.ts'
import { READER, read } from './answers/reader.ts'
import { miniSearch } from './passages/baselines.ts'
import { type Case, openPack } from './passages/pack.ts'
import type { Selector } from './passages/recall.ts'
import { percent, printTable, rounded } from './report.ts'

const TOKENS = 500
/** Natural Questions has short answers, in the one language that the reader knows. */
const SETS = ['nq-pages', 'nq']

const { values: flags } = parseArgs({ options: { count: { type: 'string', default: '140' }, log: { type: 'string' } } })
if (!/^[1-9]\d*$/.test(flags.count)) throw new Error(`--count takes a whole number, 1 or more, not "${flags.count}".`)

const pack = await openPack()
const answersTo = ({ answers = [], query }: Case & { answers?: string[] }) =>
  answers.filter((answer) => canJudge(answer, query))
const questions = SETS.flatMap((name) => pack.cases.filter(({ set }) => set === name))
  .filter((each) => answersTo(each).length > 0)
  .slice(0, Number(flags.count))

const rankerFor = unseenRankers(pack.cases)
const SELECTORS: Record<string, Selector> = {
  Doornote: (each, maxCharacters) =>
    selectWith(rankerFor(each), each.query, each.documents, { maxCharacters }).map(({ text }) => text),
  MiniSearch: miniSearch(pack),
}

const asked = Object.entries(SELECTORS).flatMap(([name, select]) =>
  questions.map((question) => {
    const { id, query, lang } = question
    const answers = answersTo(question)
    const passages = select(question, pack.BUDGET[TOKENS][lang]).join('\n')
    const prompt = `Answer the question from the passages.\n\n${passages}\n\nQuestion: ${query}\nAnswer:`
    return { name, id, answers, prompt, hasAnswer: holdsAnswer(passages, answers) }
  }),
)
const replies = read(asked.map(({ prompt }) => prompt))
const outcomes = asked.map((each, at) => ({
  ...each,
  ...replies[at],
  right: holdsAnswer(replies[at].text, each.answers),
}))
if (flags.log) writeFileSync(flags.log, outcomes.map((each) => `${JSON.stringify(each)}\n`).join(''))

const total = questions.length
const sum = (rows: typeof outcomes, field: 'right' | 'hasAnswer' | 'inputTokens' | 'cpuSeconds') =>
  rows.reduce((all, row) => all + Number(row[field]), 0)
const range = (interval: number[]) => interval.map(percent).join(' to ')
const [ours, theirs] = Object.keys(SELECTORS).map((name) => outcomes.filter((each) => each.name === name))
const onlyOurs = ours.filter(({ right }, at) => right && !theirs[at].right).length
const onlyTheirs = theirs.filter(({ right }, at) => right && !ours[at].right).length

console.log(`${READER}, ${total} questions, ${TOKENS} tokens of passages\n`)
printTable(
  ['Passages', 'Right', 'Right, %', '95% interval', 'Answer in the passages, %', "Reader's input tokens"],
  [ours, theirs].map((rows) => [
    rows[0].name,
    sum(rows, 'right'),
    percent(sum(rows, 'right') / total),
    range(wilsonInterval(sum(rows, 'right'), total)),
    percent(sum(rows, 'hasAnswer') / total),
    Math.round(sum(rows, 'inputTokens') / total),
  ]),
)
console.log(
  `Difference: ${percent((onlyOurs - onlyTheirs) / total)} points, 95% interval ${range(pairedInterval(onlyOurs, onlyTheirs, total))}.`,
  `Only ours was right ${onlyOurs} times, and only MiniSearch ${onlyTheirs}.`,
  `The reader took ${rounded(sum(outcomes, 'cpuSeconds') / total)} s of CPU a question, for both prompts.`,
)
