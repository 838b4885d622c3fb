/* The inquiries of clients that wait for an answer. Each has a scope of its own, which stands in
 * the tree only while that inquiry is being looked at. */
#pragma once

#include "event/inquiry.h"
#include "loop/explainer.h"
#include "loop/rerun.h"
#include "tree/verdict.h"

typedef struct Inquiries Inquiries;

typedef struct {
    Tree *tree;
    Files *files;
    Rescan *rescan;
    Rerun *rerun;
    Explainer *explainer;
    Impact *impact;
    Git *git;
    Watching *watching;
} InquiriesParts;

Inquiries *inquiries_new(const InquiriesParts *parts);
void inquiries_free(Inquiries *inquiries);

/* inquiry is borrowed until it has been answered or withdrawn. */
void inquiries_add(Inquiries *inquiries, const Inquiry *inquiry);
void inquiries_withdraw(Inquiries *inquiries, const Inquiry *inquiry);
gboolean inquiries_are_open(const Inquiries *inquiries);

/* The user has saved, so running what is stale is worth another try. */
void inquiries_note_save(Inquiries *inquiries);

/* Every save so far has been checked. Asks for what new inquiries need, and with is_idle for what
 * the others still do. Returns whether it has asked for anything. */
gboolean inquiries_request(Inquiries *inquiries, gboolean is_idle);

/* The same holds. Answers those that need not wait, which with is_idle is all. */
void inquiries_answer(Inquiries *inquiries, const Expectation *expectation, gboolean is_idle);
