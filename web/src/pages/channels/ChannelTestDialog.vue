<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import FormField from '@/components/FormField.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import ServerForm from '@/components/ServerForm.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { explained, root, type Channel } from './channel'

const props = defineProps<{ channel: Channel; address?: string }>()
const emit = defineEmits<{ close: []; done: [] }>()

// The platform has no templates, so it cannot send an SMS of its own.
const sendsSms = !props.channel.staff && !props.channel.platform
const does = sendsSms || props.address ? 'sends' : props.channel.staff ? 'posts' : 'connects'
const templates = useQuery(async () => (sendsSms ? all('/templates') : []))
const to = ref('')
const templateId = ref<string>()
const result = ref<Schemas['ChannelTestResult']>()

async function run(): Promise<void> {
  result.value = undefined
  const body = { to: to.value.trim(), template_id: templateId.value }
  result.value = await got(api.POST(`${root()}/channels/{id}/test`, { ...byId(props.channel.id), body }))
}

const verdicts = { nothing: 'info', connection: 'warning', credentials: 'success', message: 'success' } as const
const verdict = computed(() => {
  if (!result.value) return undefined
  const { outcome, code, message_id, proved, failed_pull } = result.value
  if (outcome === 'accepted') return { type: verdicts[proved], title: t(`probe.proved.${proved}`) }
  const cause = code && explained(code)
  if (failed_pull) {
    const description = [cause, t('channels.pullAdvice'), t(`probe.proved.${proved}`)].join(' · ')
    return { type: 'error', title: t(`channels.cannotPull.${failed_pull}`), description } as const
  }
  if (outcome === 'unknown' && message_id)
    return { type: 'warning', title: t('probe.unknown'), description: cause } as const
  const description = [t(`outcome.${outcome}`), cause].filter(Boolean).join(' · ')
  return { type: 'error', title: t('probe.failed'), description } as const
})
</script>

<template>
  <el-dialog
    :model-value="true"
    :title="t('probe.title', { name: channel.name })"
    width="520"
    :close-on-click-modal="false"
    append-to-body
    align-center
    @close="emit('close')"
  >
    <ServerForm :submit="run" @done="emit('done')">
      <p class="spaced">{{ t(`probe.${does}`) }}</p>
      <FormField v-if="does === 'sends'" name="to" :label="sendsSms ? t('phone') : t('probe.to')">
        <el-input v-model="to" :placeholder="t('optional')" />
      </FormField>
      <FormField v-if="sendsSms && to" name="template_id" :label="t('templates.one')" :hint="t('probe.templateHint')">
        <NamedSelect v-model="templateId" :from="templates" />
      </FormField>
      <div v-if="verdict" class="spaced"><el-alert v-bind="verdict" :closable="false" show-icon /></div>
      <template #actions="{ busy }">
        <el-button @click="emit('close')">{{ t('done') }}</el-button>
        <el-button type="primary" native-type="submit" :loading="busy">{{ t('probe.run') }}</el-button>
      </template>
    </ServerForm>
  </el-dialog>
</template>

<style scoped>
.spaced {
  margin-bottom: 16px;
}
</style>
