import type { Setting } from '../setting.ts'

const SECTIONS = [
  'model_list',
  'search_tools',
  'litellm_settings',
  'general_settings',
  'router_settings',
  'callback_settings',
  'environment_variables',
  'credential_list',
  'guardrails',
  'include',
]

export function isLiteLlm(root: Setting): boolean {
  return SECTIONS.some((key) => root.get(key))
}
