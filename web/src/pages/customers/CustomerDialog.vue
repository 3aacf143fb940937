<script setup lang="ts">
import { reactive } from 'vue'
import { byId, api, got, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import LoadedData from '@/components/LoadedData.vue'
import TagSelect from '@/components/TagSelect.vue'
import { edited, listEdits } from '@/composables/edits'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { localPhone } from '@/phones'

const props = defineProps<{ customer?: Schemas['Customer'] }>()
const emit = defineEmits<{ saved: [Schemas['Customer']] }>()

const attributes = useQuery(() => all('/attributes'))
const { phone = '', name = '', tags = [] } = props.customer ?? {}
const form = reactive({ phone, name, tags: [...tags] })
const typed = reactive(new Map<string, string>())
const before = new Map(Object.entries(props.customer?.attributes ?? {}))
const stored = (key: string): string => before.get(key)?.toString() ?? ''
// A date box would show one with a time, or with no year, as blank.
const fitsDateBox = (key: string): boolean => /^(\d{4}-\d\d-\d\d)?$/.test(stored(key))

async function save(): Promise<void> {
  const changed = [...typed].filter(([key, value]) => value !== stored(key))
  const attributes = Object.fromEntries(changed.map(([key, value]) => [key, value.trim() || null]))
  const { add, remove } = listEdits(form.tags, tags)
  const call = props.customer
    ? api.PATCH('/customers/{id}', {
        ...byId(props.customer.id),
        body: { ...edited({ name: form.name }, { name }), add_tags: add, remove_tags: remove, attributes },
      })
    : api.POST('/customers', { body: { ...form, attributes } })
  emit('saved', await got(call))
}
</script>

<template>
  <FormDialog :title="customer ? t('customers.edit') : t('customers.new')" :submit="save">
    <div class="halves">
      <FormField name="phone" :label="t('phone')">
        <el-input v-if="customer" :model-value="localPhone(phone)" type="tel" disabled />
        <el-input v-else v-model="form.phone" type="tel" />
      </FormField>
      <FormField name="name" :label="t('customers.name')"><el-input v-model="form.name" /></FormField>
    </div>
    <FormField :name="customer ? 'add_tags' : 'tags'" :label="t('customers.tags')">
      <TagSelect v-model="form.tags" create />
    </FormField>
    <LoadedData v-slot="{ data }" :query="attributes">
      <div class="halves">
        <FormField v-for="one in data" :key="one.id" :name="`attributes.${one.name}`" :label="one.name">
          <el-input
            :model-value="typed.get(one.name) ?? stored(one.name)"
            :type="one.type === 'date' && fitsDateBox(one.name) ? 'date' : 'text'"
            @update:model-value="typed.set(one.name, $event)"
          />
        </FormField>
      </div>
    </LoadedData>
  </FormDialog>
</template>
