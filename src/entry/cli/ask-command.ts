import { HOW_TO_ADD_A_MODEL } from '../../config/chosen-model.ts'
import type { Answer, AnswerCitation, AskEvent } from '../../gateway/answer.ts'
import type { PendingAnswer } from '../../gateway/pending-answer.ts'
import { joinPassages } from '../../tools/render-sources.ts'
import { bind } from '../library/bind.ts'
import { entry, note, print, printJson, printResults, sanitize, styled, warn } from './output.ts'
import { type ScopeFlags, scopeOf } from './scope-flags.ts'
import { type ConfigFlags, readSettings, withCore } from './session.ts'

type Flags = ConfigFlags & ScopeFlags & { web: boolean; json?: boolean }

const PROGRESS_LABELS = {
  web_search: 'Searching the web',
  search_documents: 'Searching documents',
  fetch_url: 'Reading',
  filter_sources: 'Filtering the sources',
}

export async function askCommand(words: string[], flags: Flags): Promise<void> {
  const settings = await readSettings(flags)
  const { model } = settings
  const streams = !flags.json && model !== undefined
  const answer = await withCore(settings, (core) => {
    const doornote = bind(core, { model, answersWithoutModel: true })
    const pending = doornote.ask(words.join(' '), { ...scopeOf(flags), web: flags.web })
    return streams ? stream(pending) : pending
  })

  if (flags.json) printJson(answer)
  else if (streams) {
    printConflicts(answer)
    printSources(answer)
  } else printResults(answer.sources.map((one) => entry(one.number, one, joinPassages(one.passages, '\n'))))

  for (const { tool, message } of answer.failures) warn(`${tool} failed. ${message}`)
  if (answer.stopReason !== 'end') warn(`The model stopped before the end of its answer (${answer.stopReason}).`)
  if (model === undefined) note(`There is no model to write an answer. ${HOW_TO_ADD_A_MODEL}`)
  // If every search failed, the answer has no evidence, and a script must not treat it as a success.
  if (answer.failures.length > 0 && answer.usage.searches === 0 && answer.sources.length === 0) process.exitCode = 1
}

async function stream(pending: PendingAnswer): Promise<Answer> {
  let midLine = false
  const endLine = () => {
    if (midLine) print('')
    midLine = false
  }
  try {
    for await (const event of pending.stream()) {
      if (event.type === 'text' && event.text) {
        process.stdout.write(withNumbers(event))
        midLine = !event.text.endsWith('\n')
      } else if (event.type === 'tool_call' && process.stderr.isTTY) {
        if (process.stdout.isTTY) endLine()
        const about = event.input.url ?? event.input.query
        note(about ? `${PROGRESS_LABELS[event.tool]}: ${about}` : PROGRESS_LABELS[event.tool])
      }
    }
  } finally {
    endLine()
  }
  return pending
}

/** The list of sources follows, so a number reads better than a link. A link in the model's own words stays. */
function withNumbers({ text, citations = [] }: Extract<AskEvent, { type: 'text' }>): string {
  if (citations.length === 0 || citations.some(({ source }) => source === undefined)) return sanitize(text)
  const kept = text.trimStart().startsWith('([') ? text.slice(0, text.indexOf('(')) : `${text} `
  return sanitize(kept) + citations.map(markerOf).join('')
}

function markerOf({ source, match }: AnswerCitation): string {
  if (match === 'conflict') return styled('red', `[${source}: conflict]`)
  return styled('cyan', match === 'none' ? `[${source}: no match]` : `[${source}]`)
}

function printConflicts({ citations }: Answer) {
  const conflicts = citations.filter(({ match }) => match === 'conflict')
  const lines = new Set(conflicts.map(({ source, quote }) => styled('reset', `[${source}] says: "${quote}"`)))
  if (lines.size > 0)
    print('', styled('red', 'Conflicts (a number, date or negation differs from the answer)'), ...lines)
}

function printSources({ citations, sources }: Answer) {
  const cited = sources.filter(({ number }) => citations.some(({ source }) => source === number))
  const listed = cited.length > 0 ? cited : sources
  const heading = cited.length > 0 || citations.length > 0 ? 'Sources' : 'Sources (read, but not cited)'
  if (listed.length > 0) print('', styled('bold', heading), ...listed.flatMap((source) => entry(source.number, source)))
}
