<script setup lang="ts">
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import ComboBox from '@/components/ComboBox.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { signaturesFor, tagOf, type Filed } from './catalogue'
import FiledSelect from './FiledSelect.vue'

const props = defineProps<{ channels: Schemas['Channel'][] }>()

const kinds = ['marketing', 'notice', 'code'] as const
const channelId = ref(props.channels[0]?.id ?? '')
const catalogue = useQuery(() => got(api.GET('/channels/{id}/catalogue', byId(channelId.value))))
// Another channel's list must not stay on show.
const listed = computed(() => (catalogue.loading || catalogue.error ? undefined : catalogue.data))
const attributes = useQuery(() => all('/attributes'))
const fields = computed(() => ['name', 'phone', ...(attributes.data ?? []).map((attribute) => attribute.name)])

const chosen = shallowRef<Filed>()
const form = reactive<{ name: string; signature: string; kind?: Filed['import_kind'] }>({
  name: '',
  signature: '',
})
const renamed = ref<{ from: string; to: string }[]>([])

const signatures = computed(() => signaturesFor(chosen.value, listed.value?.signatures))
const kindHint = computed(() =>
  [
    !chosen.value?.kind && t('bindings.askKind'),
    form.kind && t(form.kind === 'marketing' ? 'bindings.filedMarketingHint' : `templates.${form.kind}Hint`),
  ]
    .filter(Boolean)
    .join(' '),
)

watch(listed, () => (chosen.value = undefined))

function choose(filed?: Filed): void {
  chosen.value = filed
  Object.assign(form, { name: filed?.name, kind: filed?.import_kind, signature: signatures.value[0]?.name ?? '' })
  renamed.value = [...new Set(filed?.variables)].map((name) => ({ from: name, to: name }))
}

function save(): Promise<unknown> {
  const variables = Object.fromEntries(renamed.value.map(({ from, to }) => [from, to]))
  const body = { ...form, code: chosen.value?.code ?? '', abroad: chosen.value?.abroad, variables }
  return api.POST('/channels/{id}/catalogue/import', { ...byId(channelId.value), body })
}
</script>

<template>
  <FormDialog :title="t('bindings.import')" :verb="t('bindings.importVerb')" :submit="save">
    <FormField name="channel" :label="t('bindings.channel')">
      <el-select v-model="channelId">
        <el-option v-for="channel in channels" :key="channel.id" :value="channel.id" :label="channel.name" />
      </el-select>
    </FormField>
    <div class="stack">
      <ErrorNote v-if="catalogue.error" :error="catalogue.error" :retry="catalogue.reload" />
      <FormField name="code" :label="t('bindings.code')">
        <FiledSelect
          :from="listed?.templates"
          :loading="catalogue.loading"
          :chosen="chosen"
          :carriers="signatures.find(({ name }) => name === form.signature)?.carriers"
          @choose="choose"
        />
      </FormField>
    </div>
    <template v-if="chosen">
      <div class="halves">
        <FormField name="name" :label="t('name')"><el-input v-model="form.name" /></FormField>
        <FormField name="signature" :label="t('templates.signature')">
          <el-select v-model="form.signature" :no-data-text="t('nothingYet')">
            <el-option
              v-for="{ name, state } in signatures"
              :key="name"
              :value="name"
              :label="state === 'approved' ? name : `${name} · ${t(`state.${tagOf(state)}`)}`"
            />
          </el-select>
        </FormField>
      </div>
      <FormField name="kind" :label="t('kind')" :hint="kindHint">
        <el-radio-group v-model="form.kind">
          <el-radio-button v-for="one in kinds" :key="one" :value="one" :label="t(`templates.${one}`)" />
        </el-radio-group>
      </FormField>
      <FormField
        v-if="renamed.length"
        name="variables"
        :label="t('bindings.variables')"
        :hint="t('bindings.variablesHint')"
      >
        <div v-for="variable in renamed" :key="variable.from" class="variable">
          <code>{{ variable.from }}</code>
          <ComboBox
            v-model="variable.to"
            :aria-label="variable.from"
            :choices="[...new Set([variable.from, ...fields])].map((value) => ({ value }))"
            create
          />
        </div>
      </FormField>
    </template>
  </FormDialog>
</template>

<style scoped>
.variable {
  display: grid;
  grid-template-columns: 8em minmax(0, 1fr);
  gap: 8px;
  align-items: center;
  width: 100%;
  margin-bottom: 6px;
}
</style>
