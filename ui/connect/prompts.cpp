#include "ui/connect/prompts.h"

#include "ui/base/deliver.h"
#include "ui/base/widgets.h"

#include <QApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QMainWindow>
#include <QPointer>

namespace kc::ui {
namespace {

QWidget* frontWindow()
{
    if (QWidget* modal = QApplication::activeModalWidget())
        return modal;
    const QWidgetList windows = QApplication::topLevelWidgets();
    const auto main = std::ranges::find_if(windows, [](QWidget* window) { return qobject_cast<QMainWindow*>(window); });
    return main == windows.end() ? nullptr : *main;
}

} // namespace

QDialog* askUser(QWidget* parent, const Prompt& prompt, const std::function<void(std::optional<QString>)>& onAnswer)
{
    const bool isSecret = prompt.kind == Prompt::Kind::Secret;
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("prompt");
    dialog->setWindowTitle(isSecret ? QObject::tr("Log in") : QObject::tr("Before going on"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QLabel* question = makeParagraph(prompt.text);
    question->setObjectName("question");
    question->setMinimumWidth(dialog->fontMetrics().horizontalAdvance(u'0') * (isSecret ? 44 : 72));
    auto* answer = new QLineEdit;
    answer->setObjectName("answer");
    answer->setAccessibleName(prompt.text);
    answer->setEchoMode(QLineEdit::Password);
    auto* buttons = new QDialogButtonBox(isSecret ? QDialogButtonBox::Ok | QDialogButtonBox::Cancel
                                                  : QDialogButtonBox::Yes | QDialogButtonBox::No);
    buttons->button(isSecret ? QDialogButtonBox::Ok : QDialogButtonBox::Yes)->setObjectName("agree");
    dialog->setLayout(column({question, answer, buttons}));
    dialog->layout()->setContentsMargins(16, 16, 16, 16);
    answer->setVisible(isSecret);
    if (!isSecret) {
        buttons->button(QDialogButtonBox::No)->setDefault(true);
        buttons->button(QDialogButtonBox::No)->setFocus();
    }
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::finished, dialog, [answer, onAnswer](int result) {
        onAnswer(result == QDialog::Accepted ? std::optional(answer->text()) : std::nullopt);
    });
    dialog->open();
    return dialog;
}

Prompter windowPrompter()
{
    return [](const Prompt& prompt, const JobControl& control) -> std::optional<QString> {
        struct Exchange {
            std::promise<std::optional<QString>> answer;
            QPointer<QDialog> dialog;
        };
        const auto exchange = std::make_shared<Exchange>();
        auto answer = exchange->answer.get_future();
        deliver(qApp, [exchange, prompt] {
            exchange->dialog = askUser(frontWindow(), prompt, [exchange](std::optional<QString> text) {
                exchange->answer.set_value(std::move(text));
            });
        });
        while (answer.wait_for(10ms) != std::future_status::ready) {
            if (control.isStopped()) {
                deliver(qApp, [exchange] { delete exchange->dialog; });
                return std::nullopt;
            }
        }
        return answer.get();
    };
}

} // namespace kc::ui
