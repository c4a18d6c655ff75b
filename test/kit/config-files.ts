import { join, sep } from 'node:path'
import { expect } from 'vitest'
import { loadConfig } from '../../src/config/load-config.ts'
import { scratch } from './scratch.ts'

/** Loads `config.yaml`, given as its content or as files by name. Messages come without the scratch folder. */
export async function loadFiles(files, env = {}) {
  const folder = scratch(typeof files === 'string' || Buffer.isBuffer(files) ? { 'config.yaml': files } : files)
  const short = (message) => message.replaceAll(folder + sep, '')
  const loaded = await loadConfig(join(folder, 'config.yaml'), env).catch((error) => {
    error.message = short(error.message)
    throw error
  })
  return { ...loaded, ...loaded.config, folder, warnings: loaded.warnings.map(short) }
}

/** The message with which `loading` stops. */
export async function faultOf(loading) {
  const error = await loading.then(
    () => undefined,
    (error) => error,
  )
  expect(error).toMatchObject({ code: 'invalid_config' })
  return error.message
}
