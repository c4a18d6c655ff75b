import { expect, test } from 'vitest'
import { firstStep, nextStep } from './next-step.ts'

const RULES = { maxRounds: 2, atRoundLimit: 'answer', besideClientCall: 'run' }
const START = { callsTools: true, hasTools: true, exhausted: false, toolChoice: 'required', pending: [] }
const calls = [{ type: 'server_call', tool: 'web_search' }]
const round = (said = {}, stopReason = 'end', more = {}) => ({
  type: 'round',
  round: { serverCalls: [], hasText: true, ...said },
  end: { stopReason },
  ...more,
})
const answers = round()
const searches = round({ serverCalls: calls }, 'tool_calls')
const isSilent = round({ hasText: false })
const ran = ({ stopReason }) => ({ type: 'tools_ran', exhausted: false, stopReason })
const spent = (step) => ({ ...ran(step), exhausted: true })

/** The steps that the outcomes lead to. */
function steps(outcomes, rules = {}, start = {}) {
  const all = [firstStep({ ...START, ...start }, { ...RULES, ...rules })]
  for (const outcome of outcomes) {
    const step = all.at(-1)
    all.push(nextStep(step.state, typeof outcome === 'function' ? outcome(step) : outcome, { ...RULES, ...rules }))
  }
  return all
}
const last = (...given) => steps(...given).at(-1)
const callsModel = (phase) => ({ type: 'call_model', state: { phase } })
const finishes = (stopReason) => ({ type: 'finish', stopReason })

test('a forced choice holds for the first round only, and "none" for all', () => {
  expect(steps([searches, ran]).map(({ state }) => state.toolChoice)).toEqual(['required', undefined, undefined])
  expect(last([], {}, { endsWithResult: true }).state.toolChoice).toBeUndefined()
  expect(last([round({ droppedCall: true })], {}, { toolChoice: 'none' }).state.toolChoice).toBe('none')
})

test('at the round limit the model is told to answer, or the turn pauses', () => {
  const twice = [searches, ran, searches, ran]
  expect(steps(twice).flatMap(({ isLast }) => isLast ?? [])).toEqual([false, true])
  expect(last(twice)).toMatchObject(callsModel('answer'))
  expect(last(twice, { atRoundLimit: 'pause' })).toMatchObject(finishes('pause'))
  expect(last([searches, ran, searches, spent], { atRoundLimit: 'pause' })).toMatchObject(callsModel('answer'))
})

test('a resumed turn runs its pending calls, and reaches the model before it can pause again', () => {
  const resumed = steps([ran], { atRoundLimit: 'pause', maxRounds: 1 }, { pending: calls })
  expect(resumed).toMatchObject([{ type: 'run_tools', calls }, callsModel('tools')])
})

test("our call beside a client's is run or deferred, and the turn ends", () => {
  const both = round({ serverCalls: calls, hasClientCall: true })
  expect(steps([both, ran]).slice(1)).toMatchObject([{ type: 'run_tools' }, finishes('tool_calls')])
  expect(last([both], { besideClientCall: 'defer' })).toMatchObject(finishes('tool_calls'))
  expect(last([round({ hasClientCall: true }, 'length')])).toMatchObject(finishes('length'))
})

test('a model that cannot call tools, or refuses them, has the search done first, once', () => {
  expect(last([], {}, { callsTools: false })).toMatchObject({ type: 'search_first', state: { phase: 'no_tools' } })
  const refused = { type: 'tools_refused' }
  expect(last([refused]).type).toBe('search_first')
  expect(last([refused, { type: 'calls_made', calls }])).toMatchObject({ type: 'run_tools', isLast: true })
  expect(last([refused, { type: 'calls_made', calls: [] }])).toMatchObject(callsModel('no_tools'))
  expect(last([searches, ran, refused])).toMatchObject(callsModel('no_tools'))
})

test('a model that does not answer is asked without tools, and then the passages are shown', () => {
  expect(last([searches, ran, isSilent])).toMatchObject(callsModel('no_tools'))
  expect(last([searches, ran, isSilent, isSilent])).toMatchObject({ ...finishes('end'), lacksAnswer: 'text' })
  expect(last([searches, ran, answers], { needsEvidence: true }).lacksAnswer).toBe('citations')
  expect(last([searches, ran, answers]).lacksAnswer).toBeUndefined()
  expect(last([isSilent])).toMatchObject({ ...finishes('end'), lacksAnswer: undefined })
})

test('a deferred schema gets a round of its own', () => {
  expect(last([round({}, 'end', { schemaDeferred: true })])).toMatchObject(callsModel('answer'))
})

test("a provider's pause is passed on, or continued up to the round limit", () => {
  const pauses = round({}, 'pause')
  expect(last([pauses], { atRoundLimit: 'pause' })).toMatchObject(finishes('pause'))
  expect(steps([pauses, pauses]).slice(1)).toMatchObject([callsModel('tools'), finishes('length')])
})

test('a refusal or the output limit ends the turn', () => {
  expect(last([searches, ran, round({ hasText: false }, 'refusal')])).toMatchObject(finishes('refusal'))
  expect(last([{ type: 'output_spent' }])).toMatchObject(finishes('length'))
})
