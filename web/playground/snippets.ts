import { type FirstRequest, MAX_CLIENT_ROUNDS } from './run-answer.ts'

interface Program {
  apiUrl: string
  needsKey: boolean
  /** The body for Chat Completions. */
  chat: object
  /** Where the program runs the loop: the body for `/tools/list`, and that for `/tools/run` without its calls. */
  loop: { list: object; run: object } | undefined
}

/** The same request as programs that need no package. They read the key from the environment, so they are safe to share. */
export function snippetsOf({ chat: request, loop }: FirstRequest, apiUrl: string, needsKey: boolean) {
  const {
    stream,
    doornote: { trace, ...doornote },
    ...standard
  } = request
  const questions = request.messages.filter(({ role }) => role === 'user').map(({ content }) => content)
  const program = {
    apiUrl,
    needsKey,
    chat: { ...standard, doornote },
    loop: loop && { list: loop.options, run: { ...loop.options, questions, state: loop.state } },
  }
  return { curl: shell(program), python: python(program), typescript: typescript(program) }
}

const json = (value: unknown) => JSON.stringify(value, null, 2)

const singleQuoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`

function shell({ apiUrl, needsKey, chat, loop }: Program): string {
  const key = needsKey ? ' \\\n  -H "Authorization: Bearer $DOORNOTE_API_KEY"' : ''
  const headers = `\\\n  -H 'Content-Type: application/json'${key}`
  if (!loop) {
    return `curl -sS ${singleQuoted(`${apiUrl}/chat/completions`)} ${headers} \\\n  --data-binary @- <<'JSON'\n${json(chat)}\nJSON`
  }
  // In a subshell, a failure does not close the terminal that it was pasted into.
  return `(
post() {
  curl -sS ${singleQuoted(apiUrl)}"$1" ${headers} --data-binary @- |
    jq -e 'if .error then .error | halt_error else . end'
}
all() { printf '%s\\n' "$@"; }

chat=${singleQuoted(json(chat))}
run=${singleQuoted(json(loop.run))}
tools=$(all ${singleQuoted(JSON.stringify(loop.list))} | post /tools/list) || exit
chat=$(all "$chat" "$tools" | jq -s add)

for round in $(seq 0 ${MAX_CLIENT_ROUNDS}); do
  if [ "$round" = ${MAX_CLIENT_ROUNDS} ]; then chat=$(all "$chat" | jq '.tool_choice = "none"'); fi
  reply=$(all "$chat" | post /chat/completions) || exit
  message=$(all "$reply" | jq '.choices[0].message')
  all "$message" | jq -e '.tool_calls[0]' >/dev/null || break
  ran=$(all "$run" "$message" | jq -s '.[0] + {calls: .[1].tool_calls}' | post /tools/run) || exit
  run=$(all "$run" "$ran" | jq -s '.[0] + {state: .[1].state}')
  chat=$(all "$chat" "$message" "$ran" | jq -s '. as [$chat, $message, $ran] | $chat |
    .messages += [$message, ($ran.steps[] | select(.type == "result") |
      {role: "tool", tool_call_id: .id, content: .text})]')
done

if all "$run" | jq -e .state >/dev/null; then
  all "$message" "$run" | jq -s '{text: (.[0].content // ""), state: .[1].state}' | post /tools/cite
else
  all "$message"
fi
)`
}

/** JSON is valid Python, except for `true`, `false` and `null`, which always end a line here. */
function pythonValue(value: unknown): string {
  const names: Record<string, string> = { true: 'True', false: 'False', null: 'None' }
  return JSON.stringify(value, null, 4).replace(/(true|false|null)(?=,?(?:\n|$))/g, (word) => names[word] ?? word)
}

function python({ apiUrl, needsKey, chat, loop }: Program): string {
  const start = `import json${needsKey ? ', os' : ''}, sys, urllib.error, urllib.request


def post(path, body):
    headers = {"Content-Type": "application/json"}${needsKey ? '\n    headers["Authorization"] = "Bearer " + os.environ["DOORNOTE_API_KEY"]' : ''}
    request = urllib.request.Request(${json(apiUrl)} + path, json.dumps(body).encode(), headers)
    try:
        return json.load(urllib.request.urlopen(request))
    except urllib.error.HTTPError as error:
        sys.exit(error.read().decode())


chat = ${pythonValue(chat)}
`
  if (!loop) return `${start}print(post("/chat/completions", chat)["choices"][0]["message"]["content"])`
  return `${start}run = ${pythonValue(loop.run)}
chat.update(post("/tools/list", ${JSON.stringify(loop.list)}))

for rounds_left in range(${MAX_CLIENT_ROUNDS}, -1, -1):
    if rounds_left == 0:
        chat["tool_choice"] = "none"
    message = post("/chat/completions", chat)["choices"][0]["message"]
    if not message.get("tool_calls"):
        break
    ran = post("/tools/run", {**run, "calls": message["tool_calls"]})
    run["state"] = ran["state"]
    chat["messages"].append(message)
    for step in ran["steps"]:
        if step["type"] == "result":
            chat["messages"].append({"role": "tool", "tool_call_id": step["id"], "content": step["text"]})

text = message["content"] or ""
print(post("/tools/cite", {"text": text, "state": run["state"]})["content"] if "state" in run else text)`
}

/** With no import and no top-level await, it runs as a module and as CommonJS alike. */
function typescript({ apiUrl, needsKey, chat, loop }: Program): string {
  const key = needsKey ? ", Authorization: 'Bearer ' + process.env.DOORNOTE_API_KEY" : ''
  const start = `async function post(path: string, body: object): Promise<any> {
  const response = await fetch(${json(apiUrl)} + path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json'${key} },
    body: JSON.stringify(body),
  })
  if (!response.ok) throw new Error(await response.text())
  return response.json()
}

const chat: Record<string, any> = ${json(chat)}
`
  if (!loop)
    return `${start}\npost('/chat/completions', chat).then(({ choices }) => console.log(choices[0].message.content))`
  return `${start}const run: Record<string, any> = ${json(loop.run)}

async function ask(): Promise<string> {
  Object.assign(chat, await post('/tools/list', ${JSON.stringify(loop.list)}))
  for (let round = 0; ; round++) {
    if (round === ${MAX_CLIENT_ROUNDS}) chat.tool_choice = 'none'
    const { message } = (await post('/chat/completions', chat)).choices[0]
    if (!message.tool_calls?.length || round === ${MAX_CLIENT_ROUNDS}) {
      const text = message.content ?? ''
      return run.state ? (await post('/tools/cite', { text, state: run.state })).content : text
    }
    const { steps, state } = await post('/tools/run', { ...run, calls: message.tool_calls })
    run.state = state
    chat.messages.push(message)
    for (const { type, id, text } of steps) {
      if (type === 'result') chat.messages.push({ role: 'tool', tool_call_id: id, content: text })
    }
  }
}

ask().then(console.log)`
}
