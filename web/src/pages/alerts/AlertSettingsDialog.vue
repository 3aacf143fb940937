<script setup lang="ts">
import { computed, reactive, ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import { useEdits } from '@/composables/edits'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { root, inLanguage } from '@/pages/channels/channel'
import { session } from '@/session'
import { alertsPath } from './counts'

const props = defineProps<{ settings: Schemas['AlertSettings'] }>()

const channels = useQuery(async () => (await all(`${root()}/channels`)).filter((channel) => channel.staff))
const channelKinds = useQuery(() => got(api.GET(`${root()}/channel-kinds`)))
const everyChannel = ref(props.settings.channel_ids === null)
const chosen = ref([...(props.settings.channel_ids ?? props.settings.sends_to)])
const addresses = reactive({ ...props.settings.addresses })
const language = ref(props.settings.language)
const least = ref(props.settings.least_severity)
const lowBalance = ref(props.settings.low_balance ?? '')
const currency = session.value?.merchant?.currency

const addressed = computed(() => {
  const used = channels.data?.filter(({ id }) => everyChannel.value || chosen.value.includes(id))
  return channelKinds.data?.items.flatMap(({ name, address, title }) =>
    address && used?.some(({ kind }) => kind === name) ? [{ address, title: inLanguage(title) ?? name }] : [],
  )
})

const edits = useEdits(() => ({
  channel_ids: everyChannel.value ? null : chosen.value,
  language: language.value,
  least_severity: least.value,
  low_balance: lowBalance.value.trim() || null,
  addresses,
}))

async function save(): Promise<void> {
  const path = `${alertsPath()}/settings` as const
  if (edits.any) await api.PATCH(path, { body: await edits.onto(() => got(api.GET(path))) })
}
</script>

<template>
  <FormDialog :title="t('alerts.settings')" :submit="save">
    <el-form-item>
      <el-checkbox v-model="everyChannel" class="wraps">{{ t('alerts.everyChannel') }}</el-checkbox>
    </el-form-item>
    <FormField v-if="!everyChannel" name="channel_ids" :label="t('alerts.channels')" :hint="t('alerts.channelsHint')">
      <NamedSelect v-model="chosen" :from="channels" />
    </FormField>
    <FormField
      v-for="{ address, title } in addressed"
      :key="address"
      :name="`addresses.${address}`"
      :label="t('alerts.address', { kind: title })"
    >
      <el-input v-model="addresses[address]" />
    </FormField>
    <FormField name="least_severity" :label="t('alerts.least')">
      <el-radio-group v-model="least">
        <el-radio value="warning">{{ t('alerts.from.warning') }}</el-radio>
        <el-radio value="critical">{{ t('alerts.from.critical') }}</el-radio>
      </el-radio-group>
    </FormField>
    <FormField name="language" :label="t('alerts.language')">
      <el-radio-group v-model="language">
        <el-radio value="zh">中文</el-radio>
        <el-radio value="en">English</el-radio>
      </el-radio-group>
    </FormField>
    <FormField
      v-if="currency"
      name="low_balance"
      :label="t('alerts.lowBalance', { currency })"
      :hint="t('alerts.lowBalanceHint')"
    >
      <el-input v-model="lowBalance" inputmode="decimal" />
    </FormField>
  </FormDialog>
</template>

<style scoped>
.wraps {
  height: auto;
  white-space: normal;
}
</style>
