import { withDeadline } from '../deadline.ts'
import { createWorkerPool } from '../worker-pool.ts'
import { MAX_CODE_CHARACTERS, MAX_RUN_MS, MAX_SOURCE_CHARACTERS, tooSlow } from './limits.ts'
import type { Script } from './run-code.worker.ts'

export interface SandboxSource {
  number: number
  url: string
  title: string
  text: string
}

export interface SandboxResult {
  /** What the code printed, even if it then failed; or else the value of its last expression. */
  output: string
  /** What went wrong, in words that let the model correct its code. */
  fault?: string
}

/** Runs a model's JavaScript over `sources`, with no network, files or host objects. */
export type Sandbox = ReturnType<typeof createSandbox>

/** QuickJS stops itself in time, except inside one long built-in call. This also covers the wait for a worker. */
const GRACE_MS = 7000
const STACK_MB = 8
const FENCED = /^\s*(`{3,})[^\n`]*\n([\s\S]*)$/

class SandboxTimeout extends Error {}

export function createSandbox({ maxRunMs = MAX_RUN_MS } = {}) {
  const workers = createWorkerPool<Script, SandboxResult>('dist/runtime/sandbox/run-code.worker.js', {
    stackSizeMb: STACK_MB,
  })
  return {
    /** Rejects only on an abort, or with `overloaded`. */
    async run(
      code: string,
      given: readonly SandboxSource[],
      { signal }: { signal?: AbortSignal } = {},
    ): Promise<SandboxResult> {
      const fault = sizeFault(code, given)
      if (fault) return { output: '', fault }
      // A caller's objects may hold more than the code should see.
      const sources = given.map(({ number, url, title, text }) => ({ number, url, title, text }))
      try {
        return await withDeadline(
          { ms: maxRunMs + GRACE_MS, signal, timeoutError: () => new SandboxTimeout() },
          (deadline) => workers.run({ code: withoutFence(code), sources, maxRunMs }, { signal: deadline }),
        )
      } catch (error) {
        if (error instanceof SandboxTimeout) return { output: '', fault: tooSlow(maxRunMs) }
        throw error
      }
    },
    close: workers.close,
  }
}

function sizeFault(code: string, sources: readonly SandboxSource[]): string | undefined {
  if (code.length > MAX_CODE_CHARACTERS) return `The code is longer than ${MAX_CODE_CHARACTERS} characters.`
  const size = sources.reduce((sum, { text }) => sum + text.length, 0)
  if (size > MAX_SOURCE_CHARACTERS) return `The sources hold more than ${MAX_SOURCE_CHARACTERS} characters in all.`
  return undefined
}

function withoutFence(code: string): string {
  const [, fence, inside] = FENCED.exec(code) ?? []
  if (!fence || inside === undefined) return code
  const end = inside.lastIndexOf(fence)
  return end < 0 ? inside : inside.slice(0, end)
}
