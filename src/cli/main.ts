#!/usr/bin/env node
import { Command, InvalidArgumentError } from 'commander'
import { DoornoteError } from '../conversation/error.ts'
import { packageVersion } from '../platform/package-files.ts'

function wholeNumber(min: number, max: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`)
  }
}

const program = new Command('doornote')
  .description('Web search, page reading and private-document search for any language model')
  .version(packageVersion())

const command = (usage: string, description: string) =>
  program.command(usage).description(description).option('-c, --config <file>', 'a Doornote or LiteLLM config file')

// Each command is loaded when it runs, which keeps --help and the small commands quick.
command('serve', 'run the gateway and its panel')
  .option('-p, --port <port>', 'the port to listen on', wholeNumber(0, 65_535), 4000)
  .option('--host <host>', 'the address to listen on; any but loopback needs a key', '127.0.0.1')
  .option('-m, --model <provider/name>', 'a model to list, such as ollama/qwen3')
  .action(async (options) => (await import('./serve-command.ts')).serveCommand(options))

command('index [paths...]', 'read files into a private collection')
  .option('--collection <name>', 'the collection to fill', 'default')
  .option('--list', 'list the collections')
  .option('--remove <name>', 'remove a collection')
  .option('--json', 'print JSON')
  .action(async (paths, options) => (await import('./index-command.ts')).indexCommand(paths, options))

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof DoornoteError)) throw error
  console.error(error.message)
  process.exitCode = 1
}
