#pragma once

#include "core/redis/askpass.h"

class QDialog;
class QWidget;

namespace kc::ui {

// Shows the question, and calls `onAnswer` once: with nothing if the user declines.
QDialog* askUser(QWidget* parent, const Prompt& prompt, const std::function<void(std::optional<QString>)>& onAnswer);

// For workers. It needs no page, as ssh may have to log in again long after the page that started it is gone.
Prompter windowPrompter();

} // namespace kc::ui
