#!/usr/bin/env node
import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { packageVersion } from '../../runtime/package-files.ts'
import { AGENTS } from './run/agents.ts'

const FAILED = 1
const BAD_USAGE = 2
const DEFAULT_PORT = 4000

function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER) {
  const range = max === Number.MAX_SAFE_INTEGER ? `, ${min} or more` : ` from ${min} to ${max}`
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number${range}.`)
  }
}

/** For a flag that may be repeated, or hold several values between commas. */
function list(text: string, earlier: string[] = []): string[] {
  const values = text.split(',').map((value) => value.trim())
  if (values.includes('')) throw new InvalidArgumentError('A value is empty.')
  return [...earlier, ...values]
}

const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  doornote ${line}`).join('\n')}`

const program = new Command('doornote')
  .description('Web search, page reading and private-document search for any language model')
  .version(packageVersion())
  .enablePositionalOptions()
  .showHelpAfterError('Add --help for the options and examples.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BAD_USAGE))
  .addHelpText(
    'after',
    examples('ask "When is high tide in Busan?" --model ollama/qwen3', 'search 서울 날씨', 'serve', 'help search'),
  )

const command = (usage: string, description: string, ...shown: string[]) =>
  program
    .command(usage)
    .description(description)
    .option('-c, --config <file>', 'a Doornote or LiteLLM config file')
    .addHelpText('after', examples(...shown))

const scoped = (searching: Command) =>
  searching
    .option('--domain <domain>', 'keep to this domain; may be repeated', list)
    .option('--exclude-domain <domain>', 'leave out this domain; may be repeated', list)
    .option('--country <code>', 'prefer results for this country, such as KR')
    .option('--fresh', 'take no cached result older than 60 seconds')
    .option('--json', 'print JSON')

// Each command is loaded when it runs, which keeps --help and the small commands quick.
command(
  'serve',
  'run the gateway and its panel',
  'serve --model ollama/qwen3',
  'serve --config doornote.yaml --port 8080',
)
  .option('-p, --port <port>', 'the port to listen on', wholeNumber(0, 65_535), DEFAULT_PORT)
  .option('--host <host>', 'the address to listen on; any but loopback needs a key', '127.0.0.1')
  .option('-m, --model <provider/name>', "a model to list beside the config's, such as ollama/qwen3")
  .action(async (options) => (await import('./serve-command.ts')).serveCommand(options))

scoped(
  command(
    'ask <question...>',
    'answer a question, with sources',
    'ask "When is high tide in Busan?" --model ollama/qwen3',
    'ask "연차는 며칠인가요?" --collection handbook --no-web',
  )
    .option('-m, --model <name>', "the config's name for a model, or PROVIDER/NAME")
    .option('--collection <name>', 'search this private collection too; may be repeated', list)
    .option('--no-web', 'search only the collections'),
).action(async (words, options) => (await import('./ask-command.ts')).askCommand(words, options))

scoped(
  command(
    'search <query...>',
    'list titles, URLs and snippets',
    'search 서울 날씨 --recency day',
    'search "abort signal" --domain nodejs.org --top-n 3 --json',
  )
    .option('-n, --top-n <count>', 'how many results', wholeNumber(1, 100), 5)
    .addOption(new Option('--recency <span>', 'only pages this new').choices(['day', 'week', 'month', 'year']))
    .option('--engine <name>', 'ask only this engine')
    .option('--collection <name>', 'search this private collection instead; may be repeated', list),
).action(async (words, options) => (await import('./search-command.ts')).searchCommand(words, options))

command(
  'fetch <url>',
  'print a web page, or a file on the web, as Markdown',
  'fetch https://example.com > page.md',
  'fetch https://example.com/pricing --query "pro plan"',
)
  .option('--max-content-length <characters>', 'the most to print: 50000, or 6000 with --query', wholeNumber(1))
  .option('--start-index <character>', 'where to read on in a page that was cut', wholeNumber(0))
  .option('-q, --query <text>', 'print only the passages that answer this')
  .option('--fresh', 'take no cached copy')
  .option('--json', 'print JSON')
  .action(async (url, options) => (await import('./fetch-command.ts')).fetchCommand(url, options))

command(
  'index [paths...]',
  'read files into a private collection',
  'index docs policies.pdf --collection handbook',
  'index --list',
  'index --remove handbook docs/old',
)
  .option('--collection <name>', 'the collection to fill', 'default')
  .option('--watch', "keep the paths, or else the config's folders, fresh until stopped")
  .option('--list', 'list the collections')
  .option('--remove <name>', 'remove a collection, or only the given paths from it')
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./index-command.ts')).indexCommand(paths, options))

command('mcp', 'serve the tools over MCP, on stdio', 'mcp', 'mcp --collection handbook')
  .option('--collection <name>', 'offer only this private collection; may be repeated', list)
  .action(async (options) => (await import('./mcp-command.ts')).mcpCommand(options))

command(
  'run',
  'start Claude Code, Codex or Gemini CLI on any model, with web search',
  'run claude --model ollama/qwen3',
  'run codex --config doornote.yaml exec "What is new in Node 24?"',
)
  .addArgument(new Argument('<agent>', 'the installed program to start').choices(Object.keys(AGENTS)))
  .argument('[args...]', 'passed on to the agent, except --config and --model')
  .option('-m, --model <name>', "the config's name for a model, or PROVIDER/NAME")
  .option('--port <port>', 'where a gateway may be running; before <agent>', wholeNumber(1, 65_535), DEFAULT_PORT)
  .passThroughOptions()
  .action(async (agent, words, options) => (await import('./run-command.ts')).runCommand(agent, words, options))

command(
  'doctor',
  'check the config, engines, models and store',
  'doctor --config doornote.yaml',
  'doctor -m ollama/qwen3',
)
  .option('-m, --model <name>', 'try only this model')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./doctor-command.ts')).doctorCommand(options))

// A pipe that its reader closes early, as `head` does, is not an error.
process.stdout.on('error', (error) => {
  if (error.code !== 'EPIPE') console.error(`Cannot write the output: ${error.message}`)
  process.exit(error.code === 'EPIPE' ? undefined : FAILED)
})
process.stderr.on('error', () => {})

try {
  await program.parseAsync()
} catch (error) {
  const { isBadUsage } = (await import('./failure.ts')).reportFailure(error)
  process.exitCode = isBadUsage ? BAD_USAGE : FAILED
}
