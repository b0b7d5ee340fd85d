// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/layout.h"

#include "util/base/scoped.h"
#include "util/view/mem_view.h"

static void add_key(struct mem_layout *layout, const struct mem_key *key)
{
	ARRAY_PUSH(&layout->columns, (struct mem_column){ { key }, 0, layout->labelled.count });
	if (key->label)
		ARRAY_PUSH(&layout->labelled, key);
	layout->needs |= key->needs;
	layout->has_number[key->number] = true;
}

/* Every row has its samples and its cost. */
static bool has_own_sums(const struct mem_measure *measure)
{
	return measure->part_of || measure->amount > AMOUNT_COST;
}

static void add_measure(struct mem_layout *layout, const struct mem_measure *measure)
{
	struct mem_column column = { .field.measure = measure };
	size_t parts = MAX(measure->part_count, 1);

	if (measure->form == FORM_PERCENTILE) {
		column.slot = layout->percents.count;
		ARRAY_PUSH(&layout->percents, measure->percent);
	} else if (has_own_sums(measure)) {
		column.slot = layout->sum_words;
		layout->sum_words += parts;
		ARRAY_PUSH(&layout->summed, column);
	} else {
		column.slot = measure->amount == AMOUNT_COST ? SUM_COST : SUM_SAMPLES;
	}
	for (; column.part < parts; column.part++, column.slot++)
		ARRAY_PUSH(&layout->columns, column);
}

/* In the order of mem_layout_make_key(). */
static void place_numbers(struct mem_layout *layout)
{
	const bool *has = layout->has_number;

	layout->key_words = 1;
	if (has[NUMBER_WEIGHT2] || has[NUMBER_WEIGHT3])
		layout->word_of[NUMBER_WEIGHT2] = layout->word_of[NUMBER_WEIGHT3] =
			layout->key_words++;
	for (enum mem_number number = NUMBER_ADDRESS; number < NUMBER_KINDS; number++)
		if (has[number])
			layout->word_of[number] = layout->key_words++;
}

static void list_key_columns(struct mem_layout *layout)
{
	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct mem_key *key = layout->columns.items[i].field.key;

		if (key && key->label)
			ARRAY_PUSH(&layout->column_of_slot, column_bit(i));
		if (key && key->number)
			ARRAY_PUSH(&layout->numbered,
				   (struct number_bits){ column_bit(i),
							 layout->word_of[key->number],
							 mem_number_mask(key->number) });
	}
}

static void place_percentiles(struct mem_layout *layout)
{
	ARRAY_FOR_EACH(column, &layout->columns)
		if (column->field.measure && column->field.measure->form == FORM_PERCENTILE)
			column->slot += layout->sum_words;
}

static bool can_rank(struct mem_field field)
{
	return field.measure && field.measure->form != FORM_BREAKDOWN;
}

static const struct mem_field *first_ranking(const struct mem_fields *fields)
{
	ARRAY_FOR_EACH(field, &fields->list)
		if (can_rank(*field))
			return field;
	return NULL;
}

static void order_by(struct mem_layout *layout, struct mem_field field)
{
	ARRAY_FOR_EACH(column, &layout->columns)
		if (column->field.key == field.key && column->field.measure == field.measure)
			ARRAY_PUSH(&layout->order, *column);
}

static void choose_order(struct mem_layout *layout, const struct mem_fields *fields,
			 const struct mem_fields *sort)
{
	const struct mem_field *ranking = first_ranking(sort);

	for (const struct mem_field *field = sort->list.items; ranking && field < ranking; field++)
		if (field->key)
			order_by(layout, *field);
	if (!ranking)
		ranking = first_ranking(fields);
	if (ranking)
		order_by(layout, *ranking);
	if (!ranking || ranking->measure != mem_measures)
		ARRAY_PUSH(&layout->order,
			   (struct mem_column){ .field.measure = mem_measures, .slot = SUM_COST });
}

void mem_layout_build(struct mem_layout *layout, const struct mem_fields *fields,
		      const struct mem_fields *sort)
{
	SCOPED(mem_fields) all = { 0 };

	ARRAY_FOR_EACH(field, &fields->list)
		mem_fields_add(&all, *field);
	ARRAY_FOR_EACH(field, &sort->list)
		mem_fields_add(&all, *field);
	layout->sum_words = SUM_COST + 1;
	ARRAY_FOR_EACH(field, &all.list) {
		if (field->key)
			add_key(layout, field->key);
		else
			add_measure(layout, field->measure);
	}
	place_numbers(layout);
	list_key_columns(layout);
	place_percentiles(layout);
	choose_order(layout, fields, sort);
}

struct cell mem_measure_cell(const struct mem_column *column, const uint64_t *sums,
			     uint64_t base_cost)
{
	uint64_t sum = sums[column->slot];

	switch (column->field.measure->form) {
	case FORM_MEAN:
		return cell_mean((double)sum / sums[SUM_SAMPLES]);
	case FORM_OVERHEAD:
		return cell_share((double)sum / MAX(base_cost, 1));
	case FORM_BREAKDOWN:
		return cell_share((double)sum / MAX(sums[SUM_COST], 1));
	case FORM_PERCENTILE:
		return sum ? cell_count(sum) : cell_text(NULL);
	default:
		return cell_count(sum);
	}
}

uint64_t mem_measure_order(const struct mem_column *column, const uint64_t *sums)
{
	enum {
		MEAN_PRECISION = 1 << 20
	};

	if (column->field.measure->form == FORM_MEAN)
		return ~(uint64_t)((double)sums[column->slot] / sums[SUM_SAMPLES] * MEAN_PRECISION);
	return ~sums[column->slot];
}

void mem_layout_fini(struct mem_layout *layout)
{
	ARRAY_FREE(&layout->columns);
	ARRAY_FREE(&layout->order);
	ARRAY_FREE(&layout->labelled);
	ARRAY_FREE(&layout->column_of_slot);
	ARRAY_FREE(&layout->numbered);
	ARRAY_FREE(&layout->summed);
	ARRAY_FREE(&layout->percents);
}
