import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { startGateway } from '../kit/gateway.ts'
import { geminiModel, sendGeminiChunks } from '../kit/gemini-model.ts'
import { refuses } from '../kit/scripts.ts'
import { SDK_CLIENTS } from '../kit/sdk-clients.ts'
import { readShared, sharedPath, sharedTest } from '../kit/shared.ts'

const FOLDER = 'recordings/gemini'

for (const inbound of Object.keys(SDK_CLIENTS)) {
  sharedTest(`Gemini's recordings reach a ${inbound} client, and each call's signature goes back`, async () => {
    let step
    const gateway = await startGateway({ upstream: geminiModel, model: () => step() })
    const names = readdirSync(sharedPath(FOLDER))
    expect(names.length).toBeGreaterThan(7)
    for (const name of names) {
      const stream = name.endsWith('.txt')
      const file = readShared(`${FOLDER}/${name}`).trim()
      const replies = (stream ? file.split('\n') : [file]).map((json) => JSON.parse(json))
      step = stream ? () => ({ raw: (response) => sendGeminiChunks(response, replies) }) : refuses(200, replies[0])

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
      gateway.model.signatures.add(called[0].thoughtSignature)
      await answer(reply.calls[0], 'Sunny.', options)
      const [returned] = gateway.model.seen.at(-1).body.contents[1].parts
      expect(returned.thoughtSignature, name).toBe(called[0].thoughtSignature)
    }
  })
}
