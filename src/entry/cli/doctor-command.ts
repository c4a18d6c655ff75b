import { runChecks } from './doctor-checks.ts'
import type { CheckResult } from './doctor-result.ts'
import { note, print, printJson, sanitize, styled } from './output.ts'
import type { ConfigFlags } from './session.ts'

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const

function show({ verdict, subject, message, fix }: CheckResult) {
  const label = styled(COLOURS[verdict], verdict) + ' '.repeat(6 - verdict.length)
  print(`${label}${styled('bold', subject)}: ${sanitize(message)}`, ...(fix ? [`      Fix: ${sanitize(fix)}`] : []))
}

export async function doctorCommand(flags: ConfigFlags & { json?: boolean }): Promise<void> {
  const checks: CheckResult[] = []
  for await (const result of runChecks(flags, note)) {
    checks.push(result)
    if (!flags.json) show(result)
  }
  const failed = checks.filter(({ verdict }) => verdict === 'fail').length
  if (flags.json) printJson({ ok: failed === 0, checks })
  else print('', failed === 0 ? 'Doornote is ready.' : `${failed} of ${checks.length} checks failed.`)
  if (failed > 0) process.exitCode = 1
}
