<script setup lang="ts">
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import type { Schemas } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import type { Filed } from './catalogue'
import FiledSelect from './FiledSelect.vue'

// Lets a merchant or the administrator choose the provider's template that matches a wording.
const props = defineProps<{
  title: string
  verb: string
  toFile: string
  load: () => Promise<Schemas['Catalogue']>
  submit: (choice: Schemas['ProviderTemplate']) => Promise<unknown>
}>()

const catalogue = useQuery(props.load)
const matching = computed(() => catalogue.data?.templates.filter((filed) => filed.matches))
const chosen = shallowRef<Filed>()
watch(matching, (found) => (chosen.value = found?.find((filed) => filed.state === 'approved') ?? found?.[0]))

const byHand = ref(false)
const typed = reactive({ code: '', wording: props.toFile, abroad: false })
const save = (): Promise<unknown> =>
  props.submit(byHand.value ? typed : { code: chosen.value?.code, abroad: chosen.value?.abroad })
</script>

<template>
  <FormDialog :title="title" :verb="verb" :submit="save">
    <template v-if="byHand">
      <FormField name="code" :label="t('bindings.code')"><el-input v-model="typed.code" /></FormField>
      <FormField name="wording" :label="t('bindings.wording')" :hint="t('bindings.wordingHint', { example: '${1}' })">
        <el-input v-model="typed.wording" type="textarea" :rows="4" />
      </FormField>
      <FormField name="abroad"><el-checkbox v-model="typed.abroad" :label="t('bindings.abroad')" /></FormField>
    </template>
    <div v-else class="stack">
      <ErrorNote v-if="catalogue.error" :error="catalogue.error" :retry="catalogue.reload" />
      <el-alert
        v-if="matching?.length === 0"
        :title="t('bindings.noneMatches')"
        :description="toFile"
        :closable="false"
      />
      <FormField name="code" :label="t('bindings.code')">
        <FiledSelect
          :from="catalogue.data?.templates"
          :loading="catalogue.loading"
          :chosen="chosen"
          :carriers="catalogue.data?.signatures.find((one) => one.carriers)?.carriers"
          @choose="chosen = $event"
        />
      </FormField>
    </div>
    <el-checkbox v-model="byHand" :label="t('bindings.byHand')" />
  </FormDialog>
</template>
