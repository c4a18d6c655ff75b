import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { chatModel, chunkOf, sendChunks } from '../kit/chat-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { refuses } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { readShared, sharedPath, sharedTest } from '../kit/shared.ts'

const FOLDER = 'recordings/gemini'

/**
 * The recordings are of Gemini's own API, and we call its compatible one. This puts each reply's real text, calls,
 * signatures and counts where that one has them: no index, an empty id, `stop` after a call, thinking in the total.
 */
function compatible({ candidates: [{ content, finishReason }], usageMetadata: counts }, field) {
  const [{ text, functionCall: called, thoughtSignature }] = content.parts
  const extra_content = thoughtSignature && { google: { thought_signature: thoughtSignature } }
  const call = called && {
    id: '',
    type: 'function',
    function: { name: called.name, arguments: JSON.stringify(called.args) },
    extra_content,
  }
  const said = { role: 'assistant', ...(call ? { tool_calls: [call] } : { content: text, extra_content }) }
  return {
    ...chunkOf({}),
    choices: [{ index: 0, [field]: said, finish_reason: finishReason?.toLowerCase() }],
    usage: {
      prompt_tokens: counts.promptTokenCount,
      completion_tokens: counts.candidatesTokenCount,
      total_tokens: counts.totalTokenCount,
    },
  }
}

for (const inbound of Object.keys(SDK_CLIENTS)) {
  sharedTest(`Gemini's recordings reach a ${inbound} client, and each call's signature goes back`, async () => {
    let step
    const settings = { model: 'gemini/gemini-3-pro-preview' }
    const gateway = await startGateway({ upstream: chatModel, model: () => step(), settings })
    const names = readdirSync(sharedPath(FOLDER))
    expect(names.length).toBeGreaterThan(7)
    for (const name of names) {
      const stream = name.endsWith('.txt')
      const file = readShared(`${FOLDER}/${name}`).trim()
      const replies = (stream ? file.split('\n') : [file]).map((json) => JSON.parse(json))
      const chunks = replies.map((reply) => compatible(reply, stream ? 'delta' : 'message'))
      step = stream ? () => ({ raw: (response) => sendChunks(response, chunks) }) : refuses(200, chunks[0])

      const parts = replies.flatMap(({ candidates }) => candidates[0].content.parts)
      const called = parts.filter(({ functionCall }) => functionCall)
      const counts = replies.at(-1).usageMetadata
      const options = { search: true, tools: ['weather'] }
      const { say, answer } = SDK_CLIENTS[inbound](gateway, stream)
      const reply = await say('Well?', options)
      expect(reply, name).toMatchObject({
        text: parts.map(({ text }) => text ?? '').join(''),
        calls: called.map(({ functionCall }) => ({ name: functionCall.name, input: functionCall.args })),
        stop: called.length > 0 ? 'tool_calls' : 'stop',
        usage: [counts.promptTokenCount, counts.candidatesTokenCount + counts.thoughtsTokenCount, 0],
      })
      if (called.length === 0) continue
      await answer(reply.calls[0], 'Sunny.', options)
      const [returned] = gateway.model.seen.at(-1).body.messages[1].tool_calls
      expect(returned.extra_content.google.thought_signature, name).toBe(called[0].thoughtSignature)
    }
  })
}
