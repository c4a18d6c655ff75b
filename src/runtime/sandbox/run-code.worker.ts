import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core'
import { messageOf } from '../../core/error.ts'
import * as limits from './limits.ts'
import { PRELUDE } from './prelude.ts'
import type { SandboxResult, SandboxSource } from './sandbox.ts'

export interface Script {
  code: string
  sources: SandboxSource[]
  maxRunMs: number
}

const FILE = 'code.js'
const PLACE = /code\.js:(\d+)/
/** QuickJS's JS_EVAL_FLAG_ASYNC: a script may use `await`, and gives a promise of `{ value }`, its last expression. */
const ASYNC_SCRIPT = 1 << 7
const PAGES_PER_MB = 16
const INITIAL_MEMORY_MB = 16
const MAX_FAULT_CHARACTERS = 500

// TypeScript has this global only in its browser library.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>
  Memory: new (pages: { initial: number; maximum: number }) => object
}

const require = createRequire(import.meta.url)
const variant: QuickJSSyncVariant = require('@jitl/quickjs-wasmfile-release-sync').default
const wasmFile = require.resolve('@jitl/quickjs-wasmfile-release-sync/wasm')
const wasmModule = await WebAssembly.compile(await readFile(wasmFile))

/**
 * Each run has an instance of its own, which is dropped whole: nothing reaches the next run, no handle needs freeing,
 * and the memory cap is WebAssembly's own.
 */
async function newContext(): Promise<QuickJSContext> {
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MEMORY_MB * PAGES_PER_MB,
    maximum: limits.MAX_MEMORY_MB * PAGES_PER_MB,
  })
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }))
  return quickJs.newRuntime({ maxStackSizeBytes: limits.MAX_STACK_BYTES }).newContext()
}

export default async function runCode({ code, sources, maxRunMs }: Script): Promise<SandboxResult> {
  const context = await newContext()
  const lines: string[] = []
  let size = 0
  let done = false
  let fault: string | undefined

  const emit = context.newFunction('emit', (message) => {
    if (fault) return
    const [kind, text]: [string, string] = JSON.parse(context.getString(message))
    if (kind === 'done') done = true
    else if (kind === 'fault') fault = describe(text, code)
    else {
      size += text.length + Math.min(lines.length, 1)
      lines.push(text)
      if (size > limits.MAX_OUTPUT_CHARACTERS) fault = limits.TOO_MUCH_OUTPUT
    }
  })

  try {
    const guest = context.callFunction(context.evalCode(PRELUDE).unwrap(), context.undefined, emit).unwrap()
    for (const source of sources) {
      context
        .newString(JSON.stringify(source))
        .consume((json) => context.callMethod(guest, 'addSource', [json]).unwrap())
    }
    const deadline = performance.now() + maxRunMs
    context.runtime.setInterruptHandler(() => {
      if (performance.now() > deadline) fault ??= limits.tooSlow(maxRunMs)
      return fault !== undefined
    })
    const started = start(context, code)
    context.callMethod(guest, started.error ? 'fail' : 'finish', [started.error ?? started.value])
    // One at a time: an interrupt only rejects a promise, and the code could answer that with another job.
    while (!fault && context.runtime.hasPendingJob()) context.runtime.executePendingJobs(1)
  } catch (error) {
    // Deep recursion in QuickJS's own C code overflows the thread's stack before QuickJS's count does.
    fault ??= error instanceof RangeError ? limits.TOO_DEEP : describe(messageOf(error), code)
  }

  if (!done) fault ??= 'The code waits for a promise that never settles. There are no timers and no network here.'
  const output = lines.join('\n').slice(0, limits.MAX_OUTPUT_CHARACTERS).toWellFormed()
  return fault ? { output, fault } : { output }
}

function start(context: QuickJSContext, code: string) {
  const asScript = context.evalCode(code, FILE, ASYNC_SCRIPT)
  // An error here is one of syntax, so nothing has run yet. The wrapper adds no line before the code.
  if (!asScript.error || !/return not in a function/.test(context.dump(asScript.error)?.message)) return asScript
  return context.evalCode(`(async () => {${code}\n})()`, FILE, ASYNC_SCRIPT)
}

function describe(report: string, code: string): string {
  // With no memory left even for an error, QuickJS throws null.
  if (/^(InternalError: (out of memory|string too long)|Uncaught null$)/.test(report)) return limits.OUT_OF_MEMORY
  if (/^\w+Error: stack overflow/.test(report)) return limits.TOO_DEEP
  const message = (report.split(/\n +at /, 1)[0] ?? '').trim().slice(0, MAX_FAULT_CHARACTERS)
  const number = Number(PLACE.exec(report)?.[1])
  const line = code.split('\n')[number - 1]
  return line === undefined ? message : `${message} (line ${number}: ${line.trim().slice(0, MAX_FAULT_CHARACTERS)})`
}
