import type { TurnResult } from '../core/event.ts'
import { textOf } from '../core/message.ts'
import { pendingCalls } from './history.ts'
import { firstStep, nextStep, type Outcome, type Step, type TurnStart } from './next-step.ts'
import { runRound } from './run-round.ts'
import { fetchGivenUrls, searchFirst, showPassages } from './small-models.ts'
import { Turn, type TurnSetting } from './turn.ts'

/** Runs one turn: rounds with the model, and its calls to server tools between them. */
export async function runTurn(setting: TurnSetting): Promise<TurnResult> {
  const turn = new Turn(setting)
  const { guard } = turn.toolbox.context
  if (setting.hosted || setting.hasVendorSearch) await guard.checkProviderSearch()
  const rules = Object.assign({}, setting.request, { maxRounds: setting.model.maxRounds })

  let step = firstStep(startOf(turn), rules)
  while (step.type !== 'finish') {
    let outcome: Outcome
    if (step.type === 'call_model') {
      // A round before this one may have read a private page.
      if (setting.hasVendorSearch && turn.parts.length > 0) await guard.checkProviderSearch()
      outcome = await runRound(turn, step.state)
    } else if (step.type === 'run_tools') outcome = await runTools(turn, step)
    else outcome = await searchFirst(turn)
    step = nextStep(step.state, outcome, rules)
  }

  const { stopReason, stopSequence, extras, lacksAnswer } = step
  if (lacksAnswer) showPassages(turn, lacksAnswer === 'citations')
  await guard.rememberAnswer(textOf(turn.parts))
  return { stopReason, stopSequence, extras, usage: turn.usage, parts: turn.parts, sources: turn.toolbox.registry.all }
}

function startOf(turn: Turn): TurnStart {
  const { setting, toolbox, earlier } = turn
  const { request, model, hosted } = setting
  return {
    callsTools: model.callsTools,
    hasTools: toolbox.definitions.length > 0,
    exhausted: toolbox.exhausted,
    toolChoice: request.toolChoice,
    pending: hosted ? [] : [...pendingCalls(earlier), ...fetchGivenUrls(turn)],
    endsWithResult: earlier.at(-1)?.parts.at(-1)?.type === 'server_result',
  }
}

async function runTools(turn: Turn, step: Extract<Step, { type: 'run_tools' }>): Promise<Outcome> {
  const { sink, signal } = turn.setting
  await turn.toolbox.run({
    calls: step.calls,
    maxTokens: turn.budget.forResults(turn.messages(), step.isLast),
    // A model that is offered no tool need not be told to stop calling it.
    isLast: step.isLast && step.state.phase !== 'no_tools',
    signal,
    onResult: (call, result, report) => {
      turn.parts.push(result)
      if (!result.error && call.tool === 'web_search') turn.usage.searches++
      if (!result.error && call.tool === 'fetch_url') turn.usage.fetches++
      sink.emit({ type: 'server_result', call, result, report })
    },
  })
  return { type: 'tools_ran', exhausted: turn.toolbox.exhausted, stopReason: step.stopReason }
}
