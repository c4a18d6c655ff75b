import type { ChatRequest } from '../api/types.ts'

/** JSON is valid Python, except for `true`, `false` and `null`, which always end a line here. */
function python(value: unknown): string {
  const names: Record<string, string> = { true: 'True', false: 'False', null: 'None' }
  return JSON.stringify(value, null, 4)
    .replace(/(true|false|null)(?=,?(?:\n|$))/g, (word) => names[word] ?? word)
    .replaceAll('\n', '\n    ')
}

/** The same request as a program. It reads the key from the environment, so that the code is safe to share. */
export function snippetsOf(request: ChatRequest, apiUrl: string, needsKey: boolean) {
  const { doornote, ...standard } = request
  const json = JSON.stringify(request, null, 2)
  const fields = Object.entries({ ...standard, extra_body: { doornote } }).filter(([, value]) => value !== undefined)
  return {
    curl: [
      `curl -N '${apiUrl.replaceAll("'", '%27')}/chat/completions' \\`,
      ...(needsKey ? ['  -H "Authorization: Bearer $DOORNOTE_API_KEY" \\'] : []),
      "  -H 'Content-Type: application/json' \\",
      "  --data-binary @- <<'JSON'",
      json,
      'JSON',
    ].join('\n'),
    python: [
      ...(needsKey ? ['import os'] : []),
      'from openai import OpenAI',
      '',
      `client = OpenAI(base_url=${python(apiUrl)}, api_key=${needsKey ? 'os.environ["DOORNOTE_API_KEY"]' : '"none"'})`,
      'stream = client.chat.completions.create(',
      ...fields.map(([name, value]) => `    ${name}=${python(value)},`),
      ')',
      'for chunk in stream:',
      '    for choice in chunk.choices:',
      `        print(${request.tools ? 'choice.delta.tool_calls or ' : ''}choice.delta.content or "", end="")`,
    ].join('\n'),
    typescript: [
      "import OpenAI from 'openai'",
      '',
      `const client = new OpenAI({ baseURL: ${JSON.stringify(apiUrl)}, apiKey: ${needsKey ? 'process.env.DOORNOTE_API_KEY' : "'none'"} })`,
      `const request: OpenAI.ChatCompletionCreateParamsStreaming & { doornote: object } = ${json}`,
      'for await (const chunk of await client.chat.completions.create(request)) {',
      '  const delta = chunk.choices[0]?.delta',
      ...(request.tools ? ['  if (delta?.tool_calls) console.log(JSON.stringify(delta.tool_calls))'] : []),
      "  process.stdout.write(delta?.content ?? '')",
      '}',
    ].join('\n'),
  }
}
