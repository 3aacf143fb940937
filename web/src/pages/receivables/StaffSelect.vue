<script setup lang="ts">
import { computed, ref } from 'vue'
import ComboBox from '@/components/ComboBox.vue'
import { t } from '@/i18n'
import { useStaff } from './books'

// With create, it also takes the code of someone who is still to be added.
const props = defineProps<{ create?: boolean; except?: string; placeholder?: string }>()
const code = defineModel<string>()

const mostShown = 100
const staff = useStaff()
const typed = ref('')
const label = (person: { name: string; code: string }): string => `${person.name} (${person.code})`
const choices = computed(() =>
  (staff.data ?? [])
    .filter((person) => !person.left && person.code !== props.except)
    .filter((person) => label(person).toLowerCase().includes(typed.value.toLowerCase()))
    .slice(0, mostShown)
    .map((person) => ({ value: person.code, label: label(person), alias: person.name })),
)
const chosen = computed(() => staff.data?.find((person) => person.code === code.value))
</script>

<template>
  <ComboBox
    :model-value="code || undefined"
    :choices="choices"
    :create="create"
    :loading="staff.loading"
    :placeholder="placeholder ?? t('nobody')"
    :no-data-text="staff.error?.message ?? t('nothingYet')"
    :filter-method="(text: string) => (typed = text)"
    clearable
    @update:model-value="code = $event ?? ''"
  >
    <template #label>{{ chosen ? label(chosen) : code }}</template>
  </ComboBox>
</template>
