<script setup lang="ts">
import { Close, Plus } from '@element-plus/icons-vue'
import { ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import FormField from '@/components/FormField.vue'
import NumberBox from '@/components/NumberBox.vue'
import ServerForm from '@/components/ServerForm.vue'
import { notify } from '@/composables/actions'
import { copyOf, useEdits } from '@/composables/edits'
import { zone } from '@/format'
import { t } from '@/i18n'
import { legacyEncodings } from '@/pages/imports/encodings'
import { can } from '@/session'

const props = defineProps<{ settings: Schemas['Settings'] }>()

const windowed = ref(false)
const hours = ref({ start: '08:00', end: '21:00' })
const caps = ref<Schemas['Settings']['marketing_caps']>([])
const approval = ref(false)
const consent = ref(false)
const encoding = ref('')
const edits = useEdits(() => ({
  send_window: windowed.value ? hours.value : null,
  marketing_caps: caps.value,
  require_approval: approval.value,
  require_consent: consent.value,
  file_encoding: encoding.value,
}))

function show(settings: Schemas['Settings']): void {
  windowed.value = Boolean(settings.send_window)
  hours.value = copyOf(settings.send_window ?? hours.value)
  caps.value = copyOf(settings.marketing_caps)
  approval.value = settings.require_approval
  consent.value = settings.require_consent
  encoding.value = settings.file_encoding
  edits.settle()
}
show(props.settings)

async function save(): Promise<void> {
  const body = await edits.onto(() => got(api.GET('/settings')))
  show(await got(api.PATCH('/settings', { body })))
  notify(t('saved'))
}
</script>

<template>
  <ServerForm :submit="save" :disabled="!can('settings:write')">
    <h2>{{ t('settings.window') }}</h2>
    <FormField name="send_window" :hint="t('settings.windowHint', { zone })">
      <div class="row">
        <el-checkbox v-model="windowed">{{ t('settings.windowOn') }}</el-checkbox>
        <div v-if="windowed" class="row">
          <el-time-select
            v-model="hours.start"
            start="00:00"
            end="23:30"
            :clearable="false"
            :placeholder="t('messages.from')"
            class="box"
          />
          –
          <el-time-select
            v-model="hours.end"
            start="00:00"
            end="23:30"
            :clearable="false"
            :placeholder="t('messages.to')"
            class="box"
          />
        </div>
      </div>
    </FormField>
    <h2>{{ t('settings.caps') }}</h2>
    <FormField name="marketing_caps" :hint="t('settings.capsHint')">
      <div class="caps">
        <div v-for="(cap, at) in caps" :key="at" class="row">
          <div class="box narrow"><NumberBox v-model="cap.count" :aria-label="t('dashboard.messages')" /></div>
          {{ t('settings.capPer') }}
          <div class="box narrow"><NumberBox v-model="cap.hours" :aria-label="t('settings.capHours')" /></div>
          {{ t('settings.capHours') }}
          <el-button :icon="Close" text circle :aria-label="t('remove')" @click="caps.splice(at, 1)" />
        </div>
        <div>
          <el-button :icon="Plus" link type="primary" @click="caps.push({ count: 4, hours: 168 })">
            {{ t('settings.addCap') }}
          </el-button>
        </div>
      </div>
    </FormField>
    <h2>{{ t('settings.consent') }}</h2>
    <FormField name="require_consent" :hint="t('settings.consentHint')">
      <el-checkbox v-model="consent">{{ t('settings.consentOn') }}</el-checkbox>
    </FormField>
    <h2>{{ t('settings.approval') }}</h2>
    <FormField name="require_approval" :hint="t('settings.approvalHint')">
      <el-checkbox v-model="approval">{{ t('settings.approvalOn') }}</el-checkbox>
    </FormField>
    <h2>{{ t('settings.fileEncoding') }}</h2>
    <FormField name="file_encoding" :hint="t('settings.fileEncodingHint')">
      <el-select v-model="encoding" :aria-label="t('settings.fileEncoding')" class="encoding">
        <el-option v-for="(label, name) in legacyEncodings" :key="name" :value="name" :label="label" />
      </el-select>
    </FormField>
    <template v-if="can('settings:write')" #actions="{ busy }">
      <el-button type="primary" native-type="submit" :loading="busy">{{ t('save') }}</el-button>
    </template>
  </ServerForm>
</template>

<style scoped>
h2 {
  margin-bottom: 8px;
}
.el-form-item {
  margin-bottom: 26px;
}
.box {
  width: 116px;
}
.encoding {
  width: 260px;
}
.narrow {
  width: 84px;
}
.caps {
  display: grid;
  gap: 6px;
}
</style>
