import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { MODEL_FILE } from '../../src/retrieval/readers/html/classifier/model.ts'
import { packageFile } from '../../src/runtime/package-files.ts'
import { installed, run } from '../../test/kit/install.ts'
import { FOLDS, foldModelName, sha1 } from '../../training/extract/pack.ts'

/**
 * The file of each fold's model, which never saw that fold's sites. They are trained on first use, and again when the
 * shipped weights change, since those change whenever the features or the training do.
 */
export function foldModels(pack: string): string[] {
  const version = sha1(readFileSync(packageFile(MODEL_FILE), 'latin1')).slice(0, 12)
  const folder = installed(`extraction-folds-${version}`, (folder) => {
    console.error(`Training ${FOLDS} models for cross-validation, once. This takes a few minutes.`)
    run(process.execPath, ...process.execArgv, packageFile('training/extract/train.ts'), pack, '--folds', folder)
  })
  return Array.from({ length: FOLDS }, (_, fold) => join(folder, foldModelName(fold)))
}
