#include "ui/split/settingsform.h"

#include "core/base/units.h"
#include "ui/scan/pacechoice.h"

#include <QDialog>

namespace kc::ui {
namespace {

// An empty field stands for no value.
template <typename T, typename Format, typename Parse>
QLineEdit* addOptional(Form& form, const Form::Row& row, std::optional<T>& value, Format format, Parse parse)
{
    return form.addText(
        row, value, [format](const std::optional<T>& shown) { return shown ? std::invoke(format, *shown) : QString(); },
        [parse](const QString& text) -> Result<std::optional<T>> {
            if (text.trimmed().isEmpty())
                return std::optional<T>();
            return parse(text).transform([](const T& parsed) { return std::optional(parsed); });
        });
}

class SettingsDialog : public QDialog {
public:
    SettingsDialog(QWidget* parent, JobController& job)
        : QDialog(parent)
        , m_settings(job.settings())
    {
        setWindowTitle(QObject::tr("Pace and limits"));
        setAttribute(Qt::WA_DeleteOnClose);
        Form* form = makeSettingsForm(m_settings);
        QPushButton* cancel = makeButton(QObject::tr("Cancel"), "cancelSettings");
        QPushButton* apply = makeButton(QObject::tr("Use from the next step"), "applySettings", "primary");
        QVBoxLayout* layout = column({form, nullptr});
        layout->addLayout(row({nullptr, cancel, apply}));
        layout->setContentsMargins(16, 16, 16, 16);
        setLayout(layout);
        apply->setDefault(true);
        form->showValues();
        const int width = fontMetrics().horizontalAdvance(u'0') * 76;
        resize(width, heightForWidth(width));

        connect(form, &Form::edited, this, [form, apply] { apply->setEnabled(form->readValues().has_value()); });
        connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
        connect(apply, &QPushButton::clicked, this, [this, &job] {
            job.setSettings(m_settings);
            accept();
        });
    }

private:
    RunSettings m_settings;
};

} // namespace

Form* makeSettingsForm(RunSettings& settings)
{
    JobLimits& limits = settings.limits;
    auto* form = new Form;
    form->addChoice({"splitPace", QObject::tr("Pace")}, settings.pace, makePaceChoice());
    addOptional(*form, {"offPeak", QObject::tr("Copy only during")}, limits.offPeak, &OffPeak::text, OffPeak::parse)
        ->setPlaceholderText(QObject::tr("any time, or 01:00-05:30 by this computer's clock"));
    form->addText({"latencyLimit", QObject::tr("Latency limit"),
                   QObject::tr("A step pauses itself when the server takes longer than this to answer.")},
                  limits.latencyLimitMs, millisecondsText, parseMilliseconds);
    form->addText({"errorLimit", QObject::tr("Error limit"),
                   QObject::tr("It also pauses after this many lost connections and the like.")},
                  limits.errorLimit, formatCount, parseCount);
    addOptional(*form, {"memoryLimit", QObject::tr("Memory per node")}, limits.memoryLimit, exactBytesText, parseBytes)
        ->setPlaceholderText(QObject::tr("the server's own limit, or a lower one such as 4 GiB"));
    form->addFlag({"mayEvict", QObject::tr("This is a cache: the copy may cause eviction")}, limits.mayEvict);
    form->addFlag({"adoptsParts", QObject::tr("Adopt parts that the application's own dual writes made")},
                  limits.adoptsParts);
    return form;
}

void editSettings(QWidget* parent, JobController& job)
{
    (new SettingsDialog(parent, job))->open();
}

} // namespace kc::ui
