import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { Environment } from '../../../runtime/proxies.ts'

export interface BrowserSettings {
  executable?: string | undefined
  /** The CDP address of a browser that runs elsewhere. */
  endpoint?: string | undefined
  sandbox?: boolean | undefined
}

export const HOW_TO_TURN_ON = 'To read such pages, add "fetch: { browser: true }" to the config.'

const COMMANDS = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge']
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge']
const WINDOWS_FILES = [
  'Google/Chrome/Application/chrome.exe',
  'Chromium/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
]

/** The path of `executable`, or else of the machine's Chrome, Chromium or Edge. */
export function findBrowser(executable: string | undefined, env: Environment): string | undefined {
  const within = (folders: (string | undefined)[], names: string[]) =>
    names.flatMap((name) => folders.flatMap((folder) => (folder ? [join(folder, name)] : [])))
  const path = env.PATH?.split(delimiter) ?? []
  if (executable) return (/[/\\]/.test(executable) ? [executable] : within(path, [executable])).find(existsSync)
  return [
    ...within(path, COMMANDS),
    ...within(
      ['/Applications', env.HOME && join(env.HOME, 'Applications')],
      MAC_APPS.map((app) => `${app}.app/Contents/MacOS/${app}`),
    ),
    ...within([env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)']], WINDOWS_FILES),
  ].find(existsSync)
}
