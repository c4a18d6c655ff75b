import MiniSearch from 'minisearch'
import { queryTermsOf, termsOf } from '../../src/evidence/terms.ts'
import { DEFAULT_RESULTS } from '../../src/tools/web-search.ts'
import { type Case, openPack } from '../passages/pack.ts'
import { holdsAnswer, wordsOf } from './judge.ts'

/** A longer answer cannot be judged by its words. */
const MAX_ANSWER_WORDS = 5
/** Engines give 150 to 300. */
const SNIPPET_CHARACTERS = 300
export const PAGES_READ = 3
/** Stems and stop words, as a real engine has them. With MiniSearch's defaults the snippets would be too easy to beat. */
const TERMS = { tokenize: (text: string) => termsOf(text), searchOptions: { tokenize: queryTermsOf } }

type Page = Case['documents'][number]
type Labelled = Case & { answers: string[] }

export interface Question extends Pick<Labelled, 'id' | 'set' | 'lang' | 'query' | 'answers'> {
  /** What a search gives. The page with the answer is first, second and third in turn. */
  results: (Page & { snippet: string })[]
}

/** The run of whole sentences that best matches the question, as an engine shows it. */
function snippetOf({ text }: Page, query: string): string {
  const sentences = text.split(/(?<=[.?!]) +|\n+/).filter((line) => line && !line.startsWith('#'))
  const runs = sentences.map((_, id) => {
    const run = sentences.slice(id, id + 10).join(' ')
    return { id, text: run.length > SNIPPET_CHARACTERS ? run.slice(0, run.lastIndexOf(' ', SNIPPET_CHARACTERS)) : run }
  })
  const index = new MiniSearch({ ...TERMS, fields: ['text'] })
  index.addAll(runs)
  return runs[index.search(query)[0]?.id ?? 0]?.text ?? ''
}

function* withResults(cases: Labelled[]): Generator<Question> {
  const pages = new Map(cases.flatMap(({ documents }) => documents).map((page) => [page.title, page]))
  const index = new MiniSearch({ ...TERMS, idField: 'title', fields: ['title', 'text'] })
  index.addAll([...pages.values()])
  for (const [at, { id, set, lang, query, answers, documents, goldDocument }] of cases.entries()) {
    const gold = documents[goldDocument]
    const others = index.search(query).filter(({ id }) => id !== gold.title)
    const found = others.slice(0, DEFAULT_RESULTS - 1).flatMap(({ id }) => pages.get(id) ?? [])
    const results = found.toSpliced(at % PAGES_READ, 0, gold)
    yield {
      id,
      set,
      lang,
      query,
      answers,
      results: results.map((page) => ({ ...page, snippet: snippetOf(page, query) })),
    }
  }
}

function* inTurn<T>(streams: Iterator<T>[]): Generator<T> {
  for (let stream = streams.shift(); stream; stream = streams.shift()) {
    const next = stream.next()
    if (next.done) continue
    yield next.value
    streams.push(stream)
  }
}

/** The questions in the order that they are asked. Those for tuning and those for the report have none in common. */
export async function questionsFor(purpose: 'tuning' | 'report', speaksKorean: boolean): Promise<Iterable<Question>> {
  const cases = ((await openPack()).cases as Labelled[])
    .filter(({ answers }) => answers?.length > 0)
    .map((one) => {
      const canJudge = (answer: string) =>
        wordsOf(answer).length <= MAX_ANSWER_WORDS && !holdsAnswer(one.query, [answer])
      return { ...one, answers: one.answers.filter(canJudge) }
    })
    .filter(({ answers }) => answers.length > 0)
  const whole = (name: string) => cases.filter(({ set }) => set === name)
  const half = (name: string) => whole(name).filter((_, at) => at % 2 === (purpose === 'tuning' ? 0 : 1))
  function* english() {
    if (purpose === 'tuning') return yield* inTurn([withResults(half('nq')), withResults(whole('covid-qa'))])
    yield* withResults(whole('nq-pages'))
    yield* withResults(half('nq'))
  }
  return inTurn([english(), ...(speaksKorean ? [withResults(half('korquad'))] : [])])
}
