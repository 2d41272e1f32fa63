#include "ui/split/codepage.h"

#include "core/demo/demo.h"

#include <QClipboard>
#include <QGuiApplication>

namespace kc::ui {

CodePage::CodePage(Instance& instance)
    : m_instance(instance)
{
    m_language->setObjectName("language");
    m_language->setAccessibleName(tr("Language"));
    for (const Language language : {Language::Java, Language::Go, Language::Python, Language::TypeScript})
        m_language->addItem(languageName(language));
    m_form->setObjectName("codeForm");
    m_form->setAccessibleName(tr("Form of the code"));
    m_names->setElideMode(Qt::ElideMiddle);
    QPushButton* copy = makeButton(tr("Copy"), "copyCode");
    QPushButton* saveFile = makeButton(tr("Save…"), "saveCode");
    QVBoxLayout* code = column();
    code->addLayout(row({m_names, nullptr, m_language, m_form, copy, saveFile}));
    code->addWidget(m_text, 1);
    QVBoxLayout* layout = column({m_advice, makeCard(code)});
    layout->setSpacing(Gap);
    layout->setStretch(1, 1);
    setLayout(layout);

    connect(m_language, &QComboBox::currentIndexChanged, this, &CodePage::generate);
    connect(m_form, &QComboBox::currentIndexChanged, this, &CodePage::generate);
    connect(m_names, &QTabBar::currentChanged, this, &CodePage::showFile);
    connect(copy, &QPushButton::clicked, this, [this] {
        QGuiApplication::clipboard()->setText(QString::fromUtf8(shownFile().text));
        emit m_instance.notice(tr("Copied %1.").arg(shownFile().name));
    });
    connect(saveFile, &QPushButton::clicked, this, &CodePage::save);
}

void CodePage::setPlan(const SplitPlan& plan)
{
    m_plan = plan;
    generate();
}

void CodePage::generate()
{
    const auto form = static_cast<FacadeForm>(m_form->currentIndex());
    m_files = generateFacade(m_plan, static_cast<Language>(m_language->currentIndex()), form);
    {
        const QSignalBlocker quiet(m_names);
        while (m_names->count() > 0)
            m_names->removeTab(0);
        for (const GeneratedFile& file : m_files)
            m_names->addTab(withoutMnemonics(file.name));
    }
    m_names->updateGeometry(); // a hidden tab bar does not do this itself
    showFile();
    if (form == FacadeForm::Final) {
        m_advice->showCaution(tr("This form uses the parts and never asks for the marker. Deploy it only once the old "
                                 "key is purged, as it cannot follow a rollback."));
        return;
    }
    const QString whatNow = Demo::isDemo(m_instance.profile())
        ? tr("The demo's shop follows the marker already, so you can simply continue.")
        : tr("The job waits under Jobs for as long as you need.");
    m_advice->showNotice(
        tr("Add these files to your application, use the key only through them, and deploy that before the copy. They "
           "follow the marker, a small key by which Keycleave says whether to use the old key or the parts, so nothing "
           "changes until then. %1")
            .arg(whatNow));
}

const GeneratedFile& CodePage::shownFile() const
{
    return m_files.at(static_cast<size_t>(m_names->currentIndex()));
}

void CodePage::showFile()
{
    m_text->setPlainText(QString::fromUtf8(shownFile().text));
}

void CodePage::save()
{
    askSavePath(this, tr("Save the code"), shownFile().name, [this, code = shownFile()](const QString& path) {
        m_instance.save(path, code.name, [code](ExportFile& file, const JobControl&) {
            return file.write(code.text.toStdString()).and_then([&] { return file.commit(); });
        });
    });
}

} // namespace kc::ui
