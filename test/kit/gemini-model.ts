import { byTurn, faultIn } from './gemini-rules.ts'
import { sendJson, serve } from './serve.ts'

const FINISH_REASONS = { length: 'MAX_TOKENS', content_filter: 'SAFETY' }
const CHOICES = { ANY: 'required', NONE: 'none' }

/** Google ends its events with CRLF, and sends no `[DONE]`. */
export function sendGeminiChunks(response, chunks) {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`).join(''))
}

/** A step in which Google searches. Each claim is `[text, ...urls]`, and is streamed as one chunk. */
export function grounded(claims, more = {}) {
  const urls = [...new Set(claims.flatMap(([, ...cited]) => cited))]
  let bytes = 0
  const groundingSupports = claims.flatMap(([text, ...cited]) => {
    const startIndex = bytes || undefined
    bytes += Buffer.byteLength(text)
    const groundingChunkIndices = cited.map((url) => urls.indexOf(url))
    return cited.length > 0 ? { segment: { startIndex, endIndex: bytes, text }, groundingChunkIndices } : []
  })
  const groundingMetadata = {
    webSearchQueries: ['tide times'],
    searchEntryPoint: { renderedContent: '<div>tide times</div>' },
    groundingChunks: urls.map((uri) => ({ web: { uri, title: new URL(uri).hostname } })),
    groundingSupports,
  }
  return () => ({ text: claims.map(([text]) => text), candidate: { groundingMetadata }, ...more })
}

function summaryOf({ json: body, headers }) {
  const turns = [body.systemInstruction ?? [], byTurn(body.contents)].flat()
  const { mode, allowedFunctionNames } = body.toolConfig?.functionCallingConfig ?? {}
  const resultOf = ({ functionResponse: given }) => given && (given.response.output ?? given.response.error)
  return {
    body,
    headers,
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    choice: allowedFunctionNames?.[0] ?? CHOICES[mode] ?? 'auto',
    results: turns.flatMap(({ parts }) => parts).flatMap((part) => resultOf(part) ?? []),
    text: turns.map(({ parts }) => parts.map((part) => part.text ?? resultOf(part) ?? '').join('')).join('\n'),
  }
}

/**
 * Gemini 3 on its own API, following a script (see scripts.ts). It signs the first call of a round, or else the end of
 * its text. A step may also have `parts` to put first, and fields of the `candidate`.
 */
export async function geminiModel(script) {
  const seen = []
  const signatures = new Set()
  function sign() {
    const signature = `Signed+${'A'.repeat(80)}${String(signatures.size).padStart(4, '0')}=`
    signatures.add(signature)
    return signature
  }
  const server = await serve(async (request, response) => {
    const refuse = (code, status, message) => sendJson(response, { error: { code, message, status } }, code)
    const [, method] = /^\/v1beta\/models\/[\w.-]+:(generateContent|streamGenerateContent)$/.exec(request.path) ?? []
    if (!method) return response.writeHead(404).end()
    if (request.headers['x-goog-api-key'] !== 'upstream-key' || request.headers.authorization)
      return refuse(401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.')
    const fault = faultIn(request.json, signatures)
    if (fault) return refuse(400, 'INVALID_ARGUMENT', fault)
    seen.push(summaryOf(request))
    const step = await script(seen.at(-1))
    if (step.raw) return step.raw(response, request)

    const showsThoughts = step.reasoning && request.json.generationConfig?.thinkingConfig?.includeThoughts
    const thoughts = [...(showsThoughts ? [{ text: step.reasoning, thought: true }] : []), ...(step.parts ?? [])]
    const pieces = [step.text ?? []].flat()
    const calls = (step.calls ?? []).map(({ id, name, arguments: args }, place) => ({
      functionCall: { id, name, args },
      thoughtSignature: place === 0 ? sign() : undefined,
    }))
    const thoughtSignature = calls.length === 0 ? sign() : undefined
    const [input, output, cached] = step.usage ?? [100, 20]
    const chunkOf = (parts, candidate) => ({
      candidates: [{ content: { role: 'model', parts }, index: 0, ...candidate }],
      usageMetadata: {
        promptTokenCount: input,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output - 5,
        thoughtsTokenCount: 5,
        totalTokenCount: input + output,
      },
      modelVersion: 'gemini-3-pro',
    })
    const end = { finishReason: FINISH_REASONS[step.stop] ?? step.stop ?? 'STOP', ...step.candidate }
    if (method === 'generateContent') {
      const text = pieces.length > 0 ? [{ text: pieces.join(''), thoughtSignature }] : []
      return sendJson(response, chunkOf([...thoughts, ...text, ...calls], end))
    }
    if (request.query.alt !== 'sse') return refuse(400, 'INVALID_ARGUMENT', 'This stand-in streams only with alt=sse.')
    const parts = [...thoughts, ...pieces.map((text) => ({ text })), ...calls]
    sendGeminiChunks(response, [
      ...parts.map((part) => chunkOf([part])),
      chunkOf([{ text: '', thoughtSignature }], end),
    ])
  })
  return Object.assign(server, {
    seen,
    signatures,
    settings: { model: 'gemini/gemini-3-pro', base_url: server.url, api_key: 'upstream-key' },
  })
}
