import { type ToolResultPart, textOf } from '../../core/message.ts'

const FAILED = 'The call failed.'

/** A result's content for an upstream that has no mark for a failure, so that one never reads as a success. */
export function withFailureSaid({ content, isError }: ToolResultPart): ToolResultPart['content'] {
  return isError && !textOf(content).startsWith(FAILED) ? [{ type: 'text', text: FAILED }, ...content] : content
}
