import { messageOf } from '../../core/error.ts'

export interface CheckResult {
  subject: string
  verdict: 'ok' | 'warn' | 'fail'
  message: string
  fix?: string
}

export type Outcome = Omit<CheckResult, 'subject'>

export const TEST_QUERY = 'weather in Seoul'

export const ok = (message: string): Outcome => ({ verdict: 'ok', message })
export const warning = (message: string, fix: string): Outcome => ({ verdict: 'warn', message, fix })
export const failure = (message: string, fix: string): Outcome => ({ verdict: 'fail', message, fix })

/** An error of `work` is a failure, with `fix` as its advice. */
export async function check(subject: string, fix: string, work: () => Promise<Outcome>): Promise<CheckResult> {
  return { subject, ...(await work().catch((error) => failure(messageOf(error), fix))) }
}
