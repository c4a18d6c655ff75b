import { loadSharedConfigFiles } from '@smithy/core/config'
import type { Environment } from '../../runtime/http-client.ts'
import { type AwsSettings, type Deployment, resolveDeployment } from './deployment.ts'

/** The profile and the shared files that hold both its credentials and its region. */
export const profileSource = (aws: AwsSettings, env: Environment) => ({
  profile: aws.profile ?? (env.AWS_PROFILE || undefined),
  filepath: env.AWS_SHARED_CREDENTIALS_FILE || undefined,
  configFilepath: env.AWS_CONFIG_FILE || undefined,
  ignoreCache: true,
})

/** The deployment in its profile's region. As in AWS's SDK, the credentials file comes before the config file. */
export async function withProfileRegion(deployment: Deployment, env: Environment): Promise<Deployment> {
  const { settings } = deployment
  const { profile = 'default', ...files } = profileSource(settings.aws ?? {}, env)
  const { credentialsFile, configFile } = await loadSharedConfigFiles(files)
  const region = credentialsFile[profile]?.region || configFile[profile]?.region || deployment.region
  return resolveDeployment({ ...settings, aws: { ...settings.aws, region } }, env)
}
