import type { TurnEvent } from '../../core/event.ts'
import type { ServerToolName } from '../../core/tool.ts'

/** Whether the client is shown a tool's calls and results. */
export type ShowsTool = (tool: ServerToolName) => boolean

/**
 * Makes a filter that takes the calls and results of hidden tools out of a turn's events. Where one came between two
 * runs of text, the second starts a new paragraph.
 */
export function hiddenCallFilter(shows: ShowsTool): (event: TurnEvent) => TurnEvent | undefined {
  let lastText = ''
  let needsBreak = false
  return (event) => {
    if (event.type === 'cite' && (event.marker || event.citations.length > 0)) lastText = ')'
    if ((event.type === 'server_call' || event.type === 'server_result') && !shows(event.call.tool)) {
      needsBreak = /\S/.test(lastText.slice(-1))
      return undefined
    }
    if (event.type !== 'text' || !event.text) return event
    lastText = event.text
    if (!needsBreak) return event
    needsBreak = false
    return { type: 'text', text: `\n\n${event.text}` }
  }
}
