#include "ui/ledger/thresholdsdialog.h"

#include "core/base/units.h"

#include <QDialogButtonBox>

namespace kc::ui {

ThresholdsDialog::ThresholdsDialog(const Preferences& preferences, QWidget* parent)
    : QDialog(parent)
    , m_thresholds(preferences.thresholds)
    , m_memoryBudget(preferences.memoryBudget)
{
    setWindowTitle(tr("Thresholds"));
    auto* grid = new QGridLayout;
    grid->setSpacing(Gap - 2);
    grid->addWidget(makeHeading(tr("Big over")), 0, 1);
    grid->addWidget(makeHeading(tr("Severe over")), 0, 2);
    const auto addLimit = [&](const QString& name, const char* bigName, const char* severeName, Limit& limit,
                              bool isSize) {
        const int line = grid->rowCount();
        grid->addWidget(makeLabel(name), line, 0);
        grid->addWidget(addField(bigName, tr("%1, big").arg(name), limit.big, isSize), line, 1);
        grid->addWidget(addField(severeName, tr("%1, severe").arg(name), limit.severe, isSize), line, 2);
    };
    addLimit(tr("Size of any key"), "bigBytes", "severeBytes", m_thresholds.bytes, true);
    addLimit(tr("Fields of a hash"), "bigFields", "severeFields", m_thresholds.hashFields, false);
    addLimit(tr("Elements of another collection"), "bigElements", "severeElements", m_thresholds.elements, false);
    grid->addWidget(m_strict, grid->rowCount(), 0, 1, 3);
    grid->setRowMinimumHeight(grid->rowCount(), Gap);
    grid->addWidget(makeHeading(tr("Hot over")), grid->rowCount(), 1);
    const auto addHot = [&](const QString& name, const char* objectName, int64_t& value) {
        const int line = grid->rowCount();
        grid->addWidget(makeLabel(name), line, 0);
        grid->addWidget(addField(objectName, name, value), line, 1);
    };
    addHot(tr("Calls a minute"), "hotCalls", m_thresholds.hotCallsPerMinute);
    addHot(tr("Or per cent of its shard's calls"), "hotShare", m_thresholds.hotSharePercent);
    addHot(tr("…with at least this many a second"), "hotFloor", m_thresholds.hotShareFloor);

    grid->setRowMinimumHeight(grid->rowCount(), Gap);
    const QString budget = tr("Memory for a scan's ledger");
    grid->addWidget(makeLabel(budget), grid->rowCount(), 0);
    grid->addWidget(addField("memoryBudget", budget, m_memoryBudget, true), grid->rowCount() - 1, 1);

    auto* buttons =
        new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel | QDialogButtonBox::RestoreDefaults);
    connect(buttons, &QDialogButtonBox::accepted, this, &ThresholdsDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons->button(QDialogButtonBox::RestoreDefaults), &QPushButton::clicked, this, [this] {
        m_thresholds = {};
        m_memoryBudget = Ledger::DefaultBudget;
        showValues();
    });
    QLabel* hint =
        makeParagraph(tr("After lowering a length, scan again: some servers are asked a key's length only when it "
                         "could be over a threshold."),
                      "muted");
    QVBoxLayout* layout = column({hint, m_problem, buttons});
    layout->insertLayout(0, grid);
    layout->setContentsMargins(16, 16, 16, 16);
    setLayout(layout);
    m_problem->hide();
    showValues();
}

QLineEdit* ThresholdsDialog::addField(const char* objectName, const QString& name, int64_t& value, bool isSize)
{
    auto* edit = new QLineEdit;
    edit->setObjectName(objectName);
    edit->setAccessibleName(name);
    edit->setAlignment(Qt::AlignRight);
    m_fields.push_back({edit, &value, isSize});
    return edit;
}

void ThresholdsDialog::showValues()
{
    for (const Field& field : m_fields)
        field.edit->setText(field.isSize ? exactBytesText(*field.value) : formatCount(*field.value));
    m_strict->setChecked(m_thresholds.strict);
}

// Returns what is wrong, if anything.
QString ThresholdsDialog::readValues()
{
    for (const Field& field : m_fields) {
        const Result<int64_t> value = field.isSize ? parseBytes(field.edit->text()) : parseCount(field.edit->text());
        if (!value) {
            field.edit->setFocus();
            return field.edit->accessibleName() + ": " + value.error().message;
        }
        *field.value = *value;
    }
    m_thresholds.strict = m_strict->isChecked();
    if (m_memoryBudget < Ledger::LeastBudget)
        return tr("Give the ledger at least %1.").arg(formatBytes(Ledger::LeastBudget));
    for (const Limit& limit : {m_thresholds.bytes, m_thresholds.hashFields, m_thresholds.elements}) {
        if (limit.severe < limit.big)
            return tr("A severe threshold is below its big one. Raise it, or lower the other.");
    }
    return {};
}

void ThresholdsDialog::accept()
{
    m_problem->setText(readValues());
    m_problem->setVisible(!m_problem->text().isEmpty());
    if (m_problem->text().isEmpty())
        QDialog::accept();
}

} // namespace kc::ui
