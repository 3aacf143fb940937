<script setup lang="ts">
import type { InputInstance } from 'element-plus'
import { computed, reactive, ref, useTemplateRef } from 'vue'
import { byId, api, got, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PhonePreview from '@/components/PhonePreview.vue'
import { useEdits } from '@/composables/edits'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { tellKept } from './kept'
import WarningAlerts from './WarningAlerts.vue'

const props = defineProps<{ template?: Schemas['Template']; signature?: string; forCampaign?: boolean }>()
const emit = defineEmits<{ saved: [Schemas['Template']] }>()

const { name = '', kind = 'marketing', signature: signed = props.signature ?? '', body = '' } = props.template ?? {}
const form = reactive({ name, kind, signature: signed, body })
// An empty box is the default of whichever kind is chosen.
const codeValidity = 300
const stored = props.template?.validity_seconds
const validity = ref(!stored || (kind === 'code' && stored === codeValidity) ? undefined : stored)
const whole = computed(() => ({ ...form, validity_seconds: validity.value || 0 }))
const edits = useEdits(() => whole.value)
// Only a change of the wording makes a new version.
const wording = computed(() =>
  form.kind === kind && form.signature.trim() === signed && form.body === body
    ? { ...props.template, ...form }
    : { ...form },
)
const kinds = props.forCampaign ? (['marketing', 'notice'] as const) : (['marketing', 'notice', 'code'] as const)
const attributes = useQuery(() => all('/attributes'))
const fields = computed(() => ['name', ...(attributes.data ?? []).map((attribute) => attribute.name)])
const editor = useTemplateRef<InputInstance>('editor')

function insert(field: string): void {
  const box = editor.value?.textarea
  if (!box) return
  box.setRangeText(`\${${field}}`, box.selectionStart, box.selectionEnd, 'end')
  form.body = box.value
  box.focus()
}

async function save(): Promise<void> {
  if (!props.template) return emit('saved', await got(api.POST('/templates', { body: whole.value })))
  const saved = await got(api.PATCH('/templates/{id}', { ...byId(props.template.id), body: edits.changes }))
  tellKept('templates', saved)
  emit('saved', saved)
}
</script>

<template>
  <FormDialog :title="template ? t('templates.edit') : t('templates.new')" :submit="save" wide>
    <div class="with-aside">
      <div>
        <div class="halves">
          <FormField name="name" :label="t('name')"><el-input v-model="form.name" /></FormField>
          <FormField name="signature" :label="t('templates.signature')">
            <el-input v-model="form.signature" :placeholder="t('templates.signatureHint')" />
          </FormField>
        </div>
        <FormField name="kind" :label="t('kind')" :hint="t(`templates.${form.kind}Hint`)">
          <el-radio-group v-model="form.kind">
            <el-radio-button v-for="one in kinds" :key="one" :value="one" :label="t(`templates.${one}`)" />
          </el-radio-group>
        </FormField>
        <FormField
          name="body"
          :label="t('messages.text')"
          :hint="t('templates.bodyHint', { example: '${name|' + t('templates.friend') + '}' })"
        >
          <el-input ref="editor" v-model="form.body" type="textarea" :rows="5" />
        </FormField>
        <div class="row fields">
          <span class="muted small">{{ t('templates.insert') }}</span>
          <el-button v-for="field in fields" :key="field" size="small" round @click="insert(field)">
            {{ field === 'name' ? t('customers.name') : field }}
          </el-button>
        </div>
        <FormField name="validity_seconds" :label="t('bindings.validity')" :hint="t('bindings.validityHint')">
          <el-input-number
            v-model="validity"
            :min="0"
            :max="86400"
            :precision="0"
            :placeholder="form.kind === 'code' ? String(codeValidity) : t('bindings.noLimit')"
            controls-position="right"
            align="left"
            class="fill"
          />
        </FormField>
      </div>
      <PhonePreview v-slot="{ preview }" :wording="wording">
        <WarningAlerts :warnings="preview.warnings" />
      </PhonePreview>
    </div>
  </FormDialog>
</template>

<style scoped>
.fields {
  max-height: 96px;
  margin-bottom: 18px;
  overflow: auto;
}
</style>
