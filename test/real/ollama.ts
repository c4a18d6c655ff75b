import { execFileSync, spawn } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../kit/free-port.ts'
import { ollama } from './programs.ts'

const CHAT_ML =
  '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n'

/** Ollama learns how a model writes a call from this branch of its template. */
const WITH_TOOLS = `{{ if .Tools }}Tools: {{ .Tools }}\n{{ end }}${CHAT_ML.replace(
  '{{ .Content }}',
  '{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}{{ end }}',
)}`

/**
 * Serves a model from `realModel()` as `tiny` and `tiny-tools`, on loopback and with an empty home. It is made from the file, so
 * nothing is pulled. Gives `{ url, stop }`.
 */
export async function startOllama({ file }, contextTokens) {
  const HOME = mkdtempSync(join(tmpdir(), 'doornote-ollama-'))
  const url = `http://127.0.0.1:${await freePort()}`
  const env = { HOME, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1', OLLAMA_CONTEXT_LENGTH: String(contextTokens) }
  // It runs each model in a child process, so the whole group is stopped.
  const child = spawn(ollama(), ['serve'], { env, stdio: 'ignore', detached: true })
  function stop() {
    process.off('exit', stop)
    if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL')
    rmSync(HOME, { recursive: true, force: true })
  }
  process.once('exit', stop)
  while (!(await fetch(url).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error('ollama serve ended.')
    await sleep(200)
  }
  const threads = process.env.REAL_THREADS ? `PARAMETER num_thread ${process.env.REAL_THREADS}\n` : ''
  const modelfile = join(HOME, 'Modelfile')
  for (const [name, template] of [
    ['tiny', CHAT_ML],
    ['tiny-tools', WITH_TOOLS],
  ]) {
    writeFileSync(modelfile, `FROM ${file}\nTEMPLATE """${template}"""\nPARAMETER temperature 0\n${threads}`)
    execFileSync(ollama(), ['create', name, '--file', modelfile], { env, stdio: 'pipe' })
  }
  return { url, stop }
}
